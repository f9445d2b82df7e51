package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ratstack/ratstack/internal/nearest"
	"github.com/ratstack/ratstack/internal/textinput"
	"github.com/ratstack/ratstack/schema"
)

// argAt returns the field that takes the positional argument at index i, or nil.
func (c *command) argAt(i int) *fieldFlag {
	names := c.spec.Command.Args
	for _, f := range c.flags {
		if f.isArg && f.Path[0] == names[min(i, len(names)-1)] && (i < len(names) || f.Schema.Kind() == schema.Array) {
			return f
		}
	}
	return nil
}

func (c *command) parse(_ *cobra.Command, args []string) error {
	c.flags, c.values = nil, textinput.Values{} // A root may be run again, and --yes must not carry over.
	c.prepare()
	flags, positional := c.split(args)
	if err := c.strayTruth(args); err != nil {
		return usageError(c.Command, args, err)
	}
	if err := c.Flags().Parse(flags); err != nil {
		return usageError(c.Command, args, c.withHint(err))
	}
	if help, _ := c.Flags().GetBool(helpFlag); help {
		_ = c.Flags().Set(helpFlag, "false") // Cobra looks at it before the next run's parse.
		return pflag.ErrHelp
	}
	for i, text := range positional {
		f := c.argAt(i)
		if f == nil {
			return usageError(c.Command, args, fmt.Errorf("too many arguments: it takes %d, and got %d", len(c.spec.Command.Args), len(positional)))
		}
		c.values.Add(f.Param, text)
	}
	return nil
}

// split separates flags, with their values, from positional arguments.
func (c *command) split(args []string) (flags, positional []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(positional, args[i+1:]...)
		case len(arg) < 2 || arg[0] != '-' || strings.ContainsRune("0123456789.", rune(arg[1])):
			positional = append(positional, arg)
		case c.wantsValue(arg) && i+1 < len(args):
			flags = append(flags, arg, args[i+1])
			i++
		default:
			flags = append(flags, arg)
		}
	}
	return flags, positional
}

// wantsValue reports whether arg is a flag that takes the next argument.
func (c *command) wantsValue(arg string) bool {
	var flag *pflag.Flag
	if name, long := strings.CutPrefix(arg, "--"); long {
		flag = c.Flags().Lookup(name)
	} else if letters, short := strings.CutPrefix(arg, "-"); short {
		for i := range len(letters) { // In a group, the first that takes a value takes the rest.
			if flag = c.Flags().ShorthandLookup(letters[i : i+1]); flag != nil && flag.NoOptDefVal == "" {
				return i == len(letters)-1
			}
		}
	}
	return flag != nil && flag.NoOptDefVal == ""
}

// strayTruth refuses "--force false", which would set force and pass false as an argument.
func (c *command) strayTruth(args []string) error {
	for i := 0; i+1 < len(args) && args[i] != "--"; i++ {
		name, long := strings.CutPrefix(args[i], "--")
		if c.wantsValue(args[i]) {
			i++
		} else if next := strings.ToLower(args[i+1]); long && c.Flags().Lookup(name) != nil && (next == "true" || next == "false") {
			return fmt.Errorf("write %s=%s, or put -- before an argument that is the word itself", args[i], next)
		}
	}
	return nil
}

func (c *command) withHint(err error) error {
	name, unknown := strings.CutPrefix(err.Error(), "unknown flag: ")
	if !unknown {
		return err
	}
	var names []string
	c.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return fmt.Errorf("%w%s", err, nearest.Hint(name, names))
}
