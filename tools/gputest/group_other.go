//go:build !unix

package main

import "os/exec"

func endWithChildren(*exec.Cmd) {}
