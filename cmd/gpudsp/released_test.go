//go:build !gpu

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpudsp/gpudsp/cmd/gpudsp/internal/bench"
	"github.com/gpudsp/gpudsp/cmd/gpudsp/internal/doctor"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/survey"
)

var recordRelease = flag.String("record", "", "also save the present flags, JSON fields and files, as those of the release with this `name`")

// releasedFiles returns the file of this name from each release's folder. Under
// -record, it first has write make the file of a new release.
func releasedFiles(t *testing.T, name string, write func(*os.File)) []string {
	t.Helper()
	const releases = "testdata/releases"
	if *recordRelease != "" {
		dir := filepath.Join(releases, *recordRelease)
		Check(t, os.MkdirAll(dir, 0o755))
		f, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		Check(t, err)
		write(f)
		Check(t, f.Close())
	}
	paths := Must(filepath.Glob(filepath.Join(releases, "*", name)))
	if len(paths) == 0 {
		t.Fatalf("no release in %s has a %s", releases, name)
	}
	return paths
}

// keepsFacts checks that each line of each release's file is among the present facts.
// A fact is a subject, a colon and one thing that a script may rely on.
func keepsFacts(t *testing.T, name string, facts []string) {
	t.Helper()
	slices.Sort(facts)
	for _, path := range releasedFiles(t, name, func(f *os.File) { Must(fmt.Fprintln(f, strings.Join(facts, "\n"))) }) {
		for line := range strings.Lines(string(Must(os.ReadFile(path)))) {
			if line = strings.TrimSpace(line); !slices.Contains(facts, line) {
				subject, _, _ := strings.Cut(line, ": ")
				now := slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return !strings.HasPrefix(fact, subject+": ") })
				t.Errorf("release %s has %q; now there is %q", filepath.Base(filepath.Dir(path)), line, now)
			}
		}
	}
}

func TestReleasedFlagsAreKept(t *testing.T) { keepsFacts(t, "flags.txt", flagFacts(newRoot())) }

// flagFacts describes a command, its flags and its sub-commands.
func flagFacts(cmd *cobra.Command) []string {
	facts := []string{cmd.CommandPath() + ": command"}
	for _, alias := range cmd.Aliases {
		facts = append(facts, cmd.CommandPath()+": alias "+alias)
	}
	describe := func(f *pflag.Flag) {
		add := func(applies bool, fact string) {
			if applies {
				facts = append(facts, fmt.Sprintf("%s --%s: %s", cmd.CommandPath(), f.Name, fact))
			}
		}
		add(true, "type "+f.Value.Type())
		add(f.DefValue == "", "no default")
		add(f.DefValue != "", "default "+f.DefValue)
		add(f.Shorthand != "", "shorthand -"+f.Shorthand)
		add(f.NoOptDefVal == "", "takes the next word")
		add(f.NoOptDefVal != "", "alone means "+f.NoOptDefVal)
		add(f.Annotations[cobra.BashCompOneRequiredFlag] == nil, "optional")
	}
	cmd.InitDefaultHelpFlag()
	cmd.LocalFlags().VisitAll(describe)
	cmd.InheritedFlags().VisitAll(describe)
	for _, sub := range cmd.Commands() {
		facts = append(facts, flagFacts(sub)...)
	}
	return facts
}

// jsonResults has, for each command with --json, the type that it prints and the
// arguments of a short run. The runs are in this order, in one folder.
var jsonResults = []struct {
	command string
	result  reflect.Type
	args    string
}{
	{"simulate", reflect.TypeFor[simulation](), "sky --duration 10ms --satellite 1:55"},
	{"acquire", reflect.TypeFor[acquisition](), "sky --device cpu --prn 1"},
	{"spectrum", reflect.TypeFor[fileSpectrum](), "sky --device cpu --nfft 8"},
	{"track", reflect.TypeFor[trackResult](), "sky --device cpu --prn 1"},
	{"survey", reflect.TypeFor[survey.Line](), "sky --device cpu --signal gps-l1ca --prn 1"},
	{"signals", reflect.TypeFor[signalList](), ""},
	{"doctor", reflect.TypeFor[doctor.Report](), "--device cpu"},
	{"bench", reflect.TypeFor[bench.Report](), "--device cpu --op psd --nfft 8 --batch 2"},
}

// The fields come from the types, since some are printed only on a GPU. A field counts
// as always printed if it cannot be omitted and a real run prints it too.
func TestReleasedJSONFieldsAreKept(t *testing.T) {
	var facts []string
	t.Run("run", func(t *testing.T) {
		withoutDriver(t)
		t.Chdir(t.TempDir())
		for _, r := range jsonResults {
			subject := "gpudsp " + r.command + " --json "
			printed := jsonKinds(commandJSON[any](t, exitOK, strings.Fields(r.command+" "+r.args)...))
			required := jsonKinds(exampleJSON(r.result, false))
			for path, kind := range jsonKinds(exampleJSON(r.result, true)) {
				facts = append(facts, subject+path+": "+kind)
				if isField := !strings.HasSuffix(path, "[]"); isField && required[path] != "" && printed[path] != "" {
					facts = append(facts, subject+path+": always printed")
				}
			}
		}
	})
	keepsFacts(t, "json.txt", facts)
	for _, cmd := range newRoot().Commands() {
		if cmd.Flag("json") != nil && !slices.Contains(facts, cmd.CommandPath()+" --json .: object") {
			t.Errorf("jsonResults lacks %s", cmd.Name())
		}
	}
}

// exampleJSON returns the decoded JSON of a value that has one element in each list and
// map, and a fraction wherever one may be. It has the fields that can be omitted only if asked.
func exampleJSON(of reflect.Type, optional bool) (decoded any) {
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Struct:
			for field, value := range v.Fields() {
				if (field.IsExported() || field.Anonymous) && (optional || !strings.Contains(field.Tag.Get("json"), ",omit")) {
					fill(value)
				}
			}
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem())
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(v.Index(0))
		case reflect.Map:
			element := reflect.New(v.Type().Elem()).Elem()
			fill(element)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(reflect.ValueOf("*").Convert(v.Type().Key()), element)
		case reflect.String:
			v.SetString("text")
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Float32, reflect.Float64:
			v.SetFloat(0.5)
		default:
			v.Set(reflect.ValueOf(1).Convert(v.Type()))
		}
	}
	value := reflect.New(of)
	fill(value.Elem())
	Must(0, json.Unmarshal(Must(json.Marshal(value.Interface())), &decoded))
	return decoded
}

// jsonKinds returns the kind of each value in decoded JSON, by its path as jq writes it.
func jsonKinds(decoded any) map[string]string {
	kinds := map[string]string{}
	var walk func(string, any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			kinds[path] = "object"
			for name, field := range v {
				walk(strings.TrimSuffix(path, ".")+"."+name, field)
			}
		case []any:
			kinds[path] = "array"
			for _, element := range v {
				walk(path+"[]", element)
			}
		case float64:
			if kinds[path] = "number"; v == math.Trunc(v) {
				kinds[path] = "integer"
			}
		case string:
			kinds[path] = "string"
		case bool:
			kinds[path] = "boolean"
		default:
			kinds[path] = "null"
		}
	}
	walk(".", decoded)
	return kinds
}
