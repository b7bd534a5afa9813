// Command flags links one of the modules in go.mod.
package main

import "github.com/spf13/pflag"

func main() { pflag.Parse() }
