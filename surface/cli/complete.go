package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// complete offers flag names and enum values. Cobra leaves both to a command that parses its own flags.
func (c *command) complete(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	c.prepare()
	_, positional := c.split(args)
	f := c.argAt(len(positional))
	name, value, joined := strings.Cut(typed, "=")
	switch {
	case joined && strings.HasPrefix(name, "--"):
		f, typed = c.flagNamed(name[2:]), value
	case len(args) > 0 && c.wantsValue(args[len(args)-1]):
		f = c.flagNamed(strings.TrimPrefix(args[len(args)-1], "--"))
	case strings.HasPrefix(typed, "-"):
		return c.completeFlagNames(typed), cobra.ShellCompDirectiveNoFileComp
	case f == nil:
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if f == nil || choices(f.Schema) == nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return slices.DeleteFunc(choices(f.Schema), func(choice string) bool { return !strings.HasPrefix(choice, typed) }), cobra.ShellCompDirectiveNoFileComp
}

func (c *command) completeFlagNames(typed string) (names []cobra.Completion) {
	c.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && strings.HasPrefix("--"+flag.Name, typed) {
			names = append(names, cobra.CompletionWithDesc("--"+flag.Name, flag.Usage))
		}
	})
	return names
}
