package command

import (
	"encoding/csv"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// Variable is the environment variable of the flag with this name.
func Variable(flag string) string {
	return "FLEETLINE_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// readEnvironment gives each flag that the command line left out the value of
// its FLEETLINE_* variable. Changed still means given on the command line.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := Variable(flag.Name)
		value := os.Getenv(variable)
		// Install scripts often set FLEETLINE_VERSION for their own use.
		if err != nil || flag.Changed || value == "" || flag.Name == "version" || flag.Name == "help" {
			return
		}
		if problem := set(flag.Value, value); problem != nil {
			err = fmt.Errorf("invalid value %q in %s: %w", value, variable, problem)
		}
	})
	return err
}

func set(flag pflag.Value, value string) error {
	list, repeatable := flag.(pflag.SliceValue)
	if !repeatable {
		return flag.Set(value)
	}
	values, err := csv.NewReader(strings.NewReader(value)).Read()
	if err != nil {
		return err
	}
	return list.Replace(values)
}
