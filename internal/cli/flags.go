package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

const listType = "list"

// A List is a flag whose items are separated by commas or spaces, or given by
// repeating it. It keeps the first of equal items. It takes every word up to the
// next flag, so it does not suit a command that has operands.
type List[T comparable] struct {
	Items []T // the default, until the flag is given
	Parse func(string) (T, error)
	Given bool
}

// Type names the value in the help.
func (l *List[T]) Type() string { return listType }

func (l *List[T]) String() string {
	var words []string
	for _, item := range l.Items {
		words = append(words, fmt.Sprint(item))
	}
	return strings.Join(words, ",")
}

// Set reads the text of the flag.
func (l *List[T]) Set(text string) error {
	words := SplitList(text)
	if len(words) == 0 {
		return errors.New("the list is empty")
	}
	if !l.Given {
		l.Items, l.Given = nil, true
	}
	for _, word := range words {
		item, err := l.Parse(word)
		if err != nil {
			return err
		}
		if !slices.Contains(l.Items, item) {
			l.Items = append(l.Items, item)
		}
	}
	return nil
}

// SplitList cuts a text at commas and spaces.
func SplitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// JoinLists undoes the shell's splitting of a list, as in --nfft 1023, 2046.
func JoinLists(root *cobra.Command, args []string) []string {
	joined := make([]string, 0, len(args)) // never nil, for which cobra would read os.Args
	cmd, _, err := root.Find(args)
	if err != nil {
		return append(joined, args...)
	}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, _, hasValue := strings.Cut(arg, "=")
		name, isFlag := strings.CutPrefix(name, "--")
		if f := cmd.Flags().Lookup(name); isFlag && f != nil && f.Value.Type() == listType {
			if !hasValue && i+1 < len(args) {
				i++
				arg += "=" + args[i]
			}
			for ; i+1 < len(args) && !strings.HasPrefix(args[i+1], "-"); i++ {
				arg += " " + args[i+1]
			}
		}
		joined = append(joined, arg)
	}
	return joined
}

// CountUpTo returns a parser of whole numbers from 1 to most.
func CountUpTo(most int) func(string) (int, error) {
	return func(word string) (int, error) {
		n, err := strconv.Atoi(word)
		switch {
		case err == nil && len(word) > 1 && word[0] == '0':
			return 0, fmt.Errorf("%q starts with a zero: write numbers without separators, as in 4096", word)
		case err != nil || n < 1 || n > most:
			return 0, fmt.Errorf("%q is not a whole number from 1 to %d", word, most)
		}
		return n, nil
	}
}

// RefuseTogether returns a usage error if flag is given with one of the others.
func RefuseTogether(cmd *cobra.Command, flag string, others ...string) error {
	if i := slices.IndexFunc(others, cmd.Flags().Changed); i >= 0 && cmd.Flags().Changed(flag) {
		return Usagef("--%s cannot be used with --%s", flag, others[i])
	}
	return nil
}

// NoOperands is the Args of a command that takes only flags.
func NoOperands(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q", args[0])
	}
	return nil
}

// AddVersion adds --version. Left to itself, cobra would take -v as well.
func AddVersion(root *cobra.Command, version string) {
	root.Version = version
	root.Flags().Bool("version", false, "print the version")
}
