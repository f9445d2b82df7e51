package ratstack

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/catalog"
)

func (in *Instance) catalogCommand() *cobra.Command {
	var types bool
	var client string
	cmd := &cobra.Command{
		Use:   "catalog",
		Short: "Print every contract as JSON, as TypeScript declarations or as a client",
		Args: cobra.MatchAll(cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("client") && (client != "ts" || types) {
				return errors.New("--client takes ts, and does not go with --types")
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var text string
			switch {
			case types:
				text = catalog.Declarations(catalog.Tools(in.registry, capability.Caller{Local: true}))
			case client != "":
				text = catalog.Client(in.app.Name, in.registry.Visible(capability.Caller{Local: true, Surface: capability.REST}))
			default:
				text = catalog.Indented(catalog.JSON(in.app.Name, in.app.Version, in.registry.Specs(), in.Surfaces()))
			}
			_, err := io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
	cmd.Flags().BoolVar(&types, "types", false, "print the declarations of a program's tools")
	cmd.Flags().StringVar(&client, "client", "", "print a typed REST client in this `language`: ts")
	_ = cmd.RegisterFlagCompletionFunc("client", cobra.FixedCompletions([]string{"ts"}, cobra.ShellCompDirectiveNoFileComp)) // The flag is there.
	return cmd
}
