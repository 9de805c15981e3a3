package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v2"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/zoperator/zoperator/internal/textfile"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

// choiceFlag adds a flag whose default is the first of allowed.
func choiceFlag(cmd *cobra.Command, name, shorthand, usage string, allowed ...string) *choice {
	flag := &choice{value: allowed[0], allowed: allowed}
	cmd.Flags().VarP(flag, name, shorthand, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
	return flag
}

func outputFlag(cmd *cobra.Command, formats ...string) *choice {
	return choiceFlag(cmd, "output", "o", "The output format", formats...)
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("must be one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

func warn(cmd *cobra.Command, message string) {
	cmd.PrintErrln("warning:", textfile.Printable(message))
}

// encode writes a value as json, or else as yaml.
func encode[T any](out io.Writer, format *choice, value T) error {
	if format.value == "json" {
		return encodeJSON(out, "", value)
	}
	// Through JSON for the field names, but never parsing it as YAML, which refuses some characters.
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var tree any
	if err := utiljson.Unmarshal(encoded, &tree); err != nil {
		return err
	}
	return yaml.NewEncoder(out).Encode(tree)
}

func encodeJSON[T any](out io.Writer, indent string, value T) error {
	// In JSON every character has an escape, so those that only mislead the eye get one too.
	encoder := json.NewEncoder(&escaper{out: out, unsafe: isUnprintable})
	encoder.SetIndent(indent, "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
