package iq

import "errors"

var (
	// ErrUnknownFormat means that the sample type is not given, or is not one that this
	// package knows. [WithFormat] supplies it.
	ErrUnknownFormat = errors.New("unknown sample type")
	// ErrUnknownRate means that the sample rate is not given. [WithRate] supplies it.
	ErrUnknownRate = errors.New("unknown sample rate")
	// ErrUnknownChannel means that the file has several channels and none was chosen.
	// [WithChannel] chooses one.
	ErrUnknownChannel = errors.New("no channel chosen")
	// ErrUnknownRecording means that an archive has several recordings and none was
	// chosen. [WithRecording] chooses one.
	ErrUnknownRecording = errors.New("no recording chosen")
)

var errUnsupported = errors.ErrUnsupported
