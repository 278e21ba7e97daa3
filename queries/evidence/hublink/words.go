package hublink

import (
	"cmp"
	"fmt"

	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
)

// Witness makes evidence of what a version holds.
func (v *Version) Witness(format string, args ...any) finding.Evidence {
	text := "on " + v.Life.Cluster + ", " + fmt.Sprintf(format, args...)
	return finding.Evidence{
		Time: v.During.Since, Confidence: finding.Observed, Text: text, Object: v.Life.Key, ResourceVersion: v.ResourceVersion,
	}
}

// Witness makes evidence of a moment in an object's life, naming its cluster.
func Witness(life *lifecycle.Life, when lifecycle.When, format string, args ...any) finding.Evidence {
	return life.Witness(when, "on "+life.Cluster+", "+fmt.Sprintf(format, args...))
}

// Agent is who keeps the two sides alike.
func (s *Source) Agent() string { return cmp.Or(s.Mirror.Agent, "its controller") }

// Spell words some items.
func Spell(items []Item) (texts []string) {
	for _, item := range items {
		texts = append(texts, item.String())
	}
	return texts
}

// Pronoun stands for some objects that have been named.
func Pronoun(objects []string) string {
	if len(objects) == 1 {
		return "it"
	}
	return "them"
}
