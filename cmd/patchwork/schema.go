package main

import (
	"io"

	"github.com/function-patchwork/function-patchwork/schema"
)

type schemaCmd struct {
	Name string `arg:"" optional:"" default:"input" enum:"input,test" help:"Which schema to print: input, for Compositions and bare inputs, or test, for test files."`
}

var schemas = map[string]string{
	"input": schema.Input,
	"test":  schema.Test,
}

func (*schemaCmd) Help() string {
	return `With the schema, an editor completes fields, shows their descriptions and marks mistakes. Save it, and name it in the first line of a Composition:

  patchwork schema > patchwork.schema.json
  # yaml-language-server: $schema=patchwork.schema.json`
}

func (c *schemaCmd) Run(con *console) error {
	_, err := io.WriteString(con.stdout.Verbatim, schemas[c.Name])
	return err
}
