// Command cobra is the floor under every cobra program's start-up: it does nothing.
package main

import "github.com/spf13/cobra"

func main() {
	root := cobra.Command{Use: "cobra", Run: func(*cobra.Command, []string) {}}
	cobra.CheckErr(root.Execute())
}
