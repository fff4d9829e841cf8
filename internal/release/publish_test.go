//go:build install && !gpu

package release

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	. "github.com/gpudsp/gpudsp/internal/devtest"
)

const clusterDir, clusterModule = "cluster", module + "/cluster"

// A shell runs programs in a folder, with some variables added to the test's own.
type shell struct {
	dir string
	env []string
}

func (s shell) in(dir string) shell { return shell{dir, s.env} }

func (s shell) with(env ...string) shell { return shell{s.dir, slices.Concat(s.env, env)} }

// run returns a program's standard output, and ends the test if it fails.
func (s shell) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var notes strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = s.dir, &notes
	// In a hook, git's variables would lead back to the checkout.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	cmd.Env = append(cmd.Env, s.env...)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, out, &notes)
	}
	return strings.TrimSpace(string(out))
}

func write(t *testing.T, path, text string) {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, []byte(text), 0o644))
}

// A repository stands in for the public one. It has the checkout's history, if there
// is any, and no tags, and then one commit of the working tree.
type repository struct{ shell }

// newRepository also sets git up to find it, and nothing else, at the module's URL.
func newRepository(t *testing.T) repository {
	t.Helper()
	dir, config, checkout := t.TempDir(), filepath.Join(t.TempDir(), "gitconfig"), Must(filepath.Abs(root))
	write(t, config, fmt.Sprintf(`[user]
name = Test
email = test@example.com
[safe]
directory = *
[url "file://%s"]
insteadOf = https://%s
`, dir, module))
	r := repository{shell{dir, []string{"GIT_CONFIG_GLOBAL=" + config, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file"}}}
	r.run(t, "git", "init", "--initial-branch=main")
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err == nil && r.run(t, "git", "ls-remote", checkout, "HEAD") != "" {
		r.run(t, "git", "fetch", "--no-tags", "--update-shallow", checkout, "HEAD")
		r.run(t, "git", "reset", "FETCH_HEAD")
	}
	r.run(t, "git", "--work-tree", checkout, "add", "--all")
	r.run(t, "git", "commit", "--allow-empty", "--message", "Take the working tree")
	r.run(t, "git", "reset", "--hard")
	return r
}

// tag releases the three modules, as docs/compatibility.md says to.
func (r repository) tag(t *testing.T, version string) {
	t.Helper()
	r.run(t, "go", "-C", adapterDir, "mod", "edit", "-require", module+"@"+version)
	r.run(t, "go", "-C", clusterDir, "mod", "edit", "-require", module+"@"+version)
	r.run(t, "go", "-C", clusterDir, "work", "edit", "-replace", module+"@"+version+"=..")
	r.run(t, "git", "commit", "--all", "--message", "Release "+version)
	r.run(t, "git", "tag", version)
	r.run(t, "git", "tag", adapterDir+"/"+version)
	r.run(t, "git", "tag", clusterDir+"/"+version)
}

// proxy returns the URL of a module proxy that serves the three modules at a version.
func (r repository) proxy(t *testing.T, version string) string {
	t.Helper()
	proxy := t.TempDir()
	for path, dir := range map[string]string{module: r.dir, adapterModule: filepath.Join(r.dir, adapterDir), clusterModule: filepath.Join(r.dir, clusterDir)} {
		var archive strings.Builder
		Check(t, zip.CreateFromDir(&archive, gomodule.Version{Path: path, Version: version}, dir))
		for name, text := range map[string]string{
			"list":            version + "\n",
			version + ".info": fmt.Sprintf(`{"Version": %q}`, version),
			version + ".mod":  string(Must(os.ReadFile(filepath.Join(dir, "go.mod")))),
			version + ".zip":  archive.String(),
		} {
			write(t, filepath.Join(proxy, path, "@v", name), text)
		}
	}
	return "file://" + proxy
}
