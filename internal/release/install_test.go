//go:build install && !gpu

package release

import (
	"flag"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	gomodule "golang.org/x/mod/module"
)

var everyForm = flag.Bool("every-form", false, "install both commands and build the README's program by each route, with and without cgo")

// newUser returns a shell outside the checkout, with a module cache of its own. It
// takes other modules from the usual cache, or else from the usual proxies.
func newUser(t *testing.T, r repository) (user shell, proxies string) {
	t.Helper()
	here := shell{dir: root}
	list := []string{"file://" + filepath.Join(here.run(t, "go", "env", "GOMODCACHE"), "cache", "download")}
	list = append(list, regexp.MustCompile(`[,|]`).Split(here.run(t, "go", "env", "GOPROXY"), -1)...)
	proxies = strings.Join(slices.DeleteFunc(list, func(p string) bool { return p == "direct" }), ",")
	// With -trimpath, a module in a new folder need not be compiled again.
	flags := here.run(t, "go", "env", "GOFLAGS") + " -trimpath -modcacherw"
	return r.in(t.TempDir()).with(
		"GOMODCACHE="+t.TempDir(), "GOFLAGS="+flags, "GOPROXY="+proxies, "GONOPROXY=", "GOPRIVATE=",
		"GOSUMDB=off", "GOTOOLCHAIN=local", "GOWORK=off", "GPUDSP_DEVICE=cpu",
	), proxies
}

func TestInstall(t *testing.T) {
	r := newRepository(t)
	user, proxies := newUser(t, r)
	byGit := user.with("GONOPROXY=" + module)
	const earlier = "v0.998.0"

	t.Run("git with no tag", func(t *testing.T) {
		head := r.run(t, "git", "rev-parse", "HEAD")[:12]
		version := byGit.run(t, "go", "list", "-m", "-f", "{{.Version}}", module+"@main")
		if !gomodule.IsPseudoVersion(version) || !strings.HasSuffix(version, head) {
			t.Fatalf("main is %s, want a version of commit %s", version, head)
		}
		useRoute(t, byGit, "latest", version, false)
		t.Run("gorgonia", func(t *testing.T) {
			required := regexp.MustCompile(module + ` v\S+-([0-9a-f]{12})`).FindStringSubmatch(r.run(t, "git", "show", "HEAD:"+adapterDir+"/go.mod"))
			if required == nil || !strings.Contains(r.run(t, "git", "rev-list", "HEAD"), required[1]) {
				t.Skip("the adapters require a tag, or a commit that this copy of the history lacks")
			}
			buildWithAdapters(t, byGit)
		})
	})

	t.Run("proxy", func(t *testing.T) {
		const version = earlier
		r.tag(t, version)
		byProxy := user.with("GOPROXY=" + r.proxy(t, version) + "," + proxies)
		useRoute(t, byProxy, version, version, true)
		t.Run("gorgonia", func(t *testing.T) { buildWithAdapters(t, byProxy) })
	})

	t.Run("git with tags", func(t *testing.T) {
		const version = "v0.999.0"
		r.tag(t, version)
		// A checkout builds the cluster before its release is public.
		byGit.in(filepath.Join(r.dir, clusterDir)).with("GOWORK=", "GOVCS=*:off").run(t, "go", "list", "-deps", "./...")
		s := newModule(t, byGit, adapterProgram)
		s.run(t, "go", "get", adapterModule+"@latest")
		if got := s.run(t, "go", "list", "-m", "-f", "{{.Version}}", module, adapterModule); got != version+"\n"+version {
			t.Errorf("the two modules are at %q, want both at %s", got, version)
		}
		resolveCluster(t, byGit, earlier, earlier) // which keeps its own library, and does not take the latest
	})
}

// useRoute installs the commands and builds a program, from wherever a shell gets its modules. Unless every
// form is asked for, it takes one setting of cgo, and does not compile Temporal's SDK a second time without it.
func useRoute(t *testing.T, s shell, query, version string, usualCgo bool) {
	t.Helper()
	for setting, cgo := range map[string]bool{"CGO_ENABLED=0": false, "CGO_ENABLED=1": true} {
		if s := s.with(setting); cgo == usualCgo || *everyForm {
			t.Run(setting+"/command", func(t *testing.T) { installCommand(t, s, query, version) })
			t.Run(setting+"/README", func(t *testing.T) { runREADME(t, s) })
			t.Run(setting+"/cluster", func(t *testing.T) {
				if resolveCluster(t, s, query, version); cgo || *everyForm {
					install(t, s, clusterCommand, query, version)
				}
			})
		}
	}
}

const clusterCommand = clusterModule + "/cmd/gpudsp-cluster"

// resolveCluster checks that go install accepts the cluster's module, and would build it with the library of a version.
func resolveCluster(t *testing.T, s shell, query, version string) {
	t.Helper()
	steps := s.with("GOBIN="+t.TempDir()).run(t, "sh", "-c", `go install -n "$0" 2>&1`, clusterCommand+"@"+query)
	if want := `\ndep\t` + module + `\t` + version + `\t`; !strings.Contains(steps, want) { // in the quoted build information
		t.Errorf("it would not be built with the library at %s:\n%s", version, regexp.MustCompile(`(?m)^modinfo.*`).FindString(steps))
	}
}

// go-nvml needs lazy binding. These are the two ways round that in docs/interop.md.
func TestInstallWithImmediateBinding(t *testing.T) {
	here := shell{dir: root}.with("GPUDSP_DEVICE=cpu")
	for name, tc := range map[string]struct{ flags, env []string }{
		"without NVML": {[]string{"-tags=nonvml", "-ldflags=-w -extldflags=-Wl,-z,now"}, []string{"LD_BIND_NOW=1"}},
		"lazy again":   {[]string{"-ldflags=-w '-extld=cc -Wl,-z,now' -extldflags=-Wl,-z,lazy"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			command := filepath.Join(t.TempDir(), "gpudsp")
			here.run(t, "go", slices.Concat([]string{"build", "-o", command}, tc.flags, []string{"./cmd/gpudsp"})...)
			if out := here.with(tc.env...).run(t, command, "--version"); !strings.HasPrefix(out, "gpudsp version") {
				t.Errorf("got %q", out)
			}
		})
	}
}

var found = regexp.MustCompile(`Found [1-9]`)

// install returns the file of a command that it has installed, and checks its version.
func install(t *testing.T, s shell, pkg, query, version string) string {
	t.Helper()
	bin, name := t.TempDir(), path.Base(pkg)
	s.with("GOBIN="+bin).run(t, "go", "install", pkg+"@"+query)
	command := filepath.Join(bin, name)
	if got, want := s.run(t, command, "--version"), name+" version "+version; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	return command
}

func installCommand(t *testing.T, s shell, query, version string) {
	t.Helper()
	command := install(t, s, module+"/cmd/gpudsp", query, version)
	if out := s.run(t, command, "acquire", "--demo"); !found.MatchString(out) {
		t.Errorf("the demo found no satellite:\n%s", out)
	}
}

// newModule returns a shell in a new module that holds one program.
func newModule(t *testing.T, s shell, program string) shell {
	t.Helper()
	s = s.in(t.TempDir())
	write(t, filepath.Join(s.dir, "main.go"), program)
	s.run(t, "go", "mod", "init", "example.com/user")
	return s
}

func runREADME(t *testing.T, s shell) {
	t.Helper()
	blocks := readPage(os.DirFS(root), "README.md").blocks
	i := slices.IndexFunc(blocks, func(b block) bool { return packageClause.FindString(b.code) == "package main" })
	if i < 0 {
		t.Fatal("the README has no whole program")
	}
	s = newModule(t, s, blocks[i].code)
	s.run(t, "go", "mod", "tidy")
	if s.run(t, "go", "run", ".") == "" {
		t.Error("the program printed nothing")
	}
	compiled := s.run(t, "go", "list", "-deps", ".")
	for path, want := range map[string]bool{
		module + "/cufft": true, "github.com/NVIDIA/go-nvml": false, "modernc.org/": false, "gonum.org/v1/plot": false,
	} {
		if got := strings.Contains(compiled, path); got != want {
			t.Errorf("the program compiles %s: %t, want %t", path, got, want)
		}
	}
}

const adapterProgram = `package main

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/interop/gorgonia"
)

func main() {
	if dev, err := gpudsp.Open("cuda"); err == nil {
		gorgonia.NewContext(dev)
	}
}
`

// buildWithAdapters asks for the adapters alone, so that it gets the version of
// the main module that they require. It cannot run the result without a GPU.
func buildWithAdapters(t *testing.T, s shell) {
	t.Helper()
	s = newModule(t, s.with(gorgoniaEnv(t)...), adapterProgram)
	s.run(t, "go", "get", adapterModule+"@latest")
	s.run(t, "go", "build", ".")
}
