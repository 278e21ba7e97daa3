package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Choice is a flag that takes one of a few words.
type Choice struct {
	Value   string
	Allowed []string
}

// Set implements pflag.Value.
func (c *Choice) Set(value string) error {
	if !slices.Contains(c.Allowed, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.Allowed, ", "))
	}
	c.Value = value
	return nil
}

func (c *Choice) String() string { return c.Value }

// Type implements pflag.Value.
func (c *Choice) Type() string { return strings.Join(c.Allowed, "|") }

// completeChoices has the shell offer the words of every Choice of a command and of those under it.
func completeChoices(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if choice, is := flag.Value.(*Choice); is {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag.Name,
				cobra.FixedCompletions(choice.Allowed, cobra.ShellCompDirectiveNoFileComp)))
		}
	})
	for _, child := range cmd.Commands() {
		completeChoices(child)
	}
}
