package catalogue

import (
	"errors"
	"slices"

	"github.com/fleetline/fleetline/schema/record"
)

// Chatter lists the writes that are normal.
type Chatter struct {
	Heartbeats []Heartbeat `yaml:"heartbeats"`
}

// Heartbeat is a write that only moves a timestamp by design.
type Heartbeat struct {
	Kind Pattern `yaml:"kind"`
	Name Pattern `yaml:"name"`
	Path Pattern `yaml:"path"`
}

func (h Heartbeat) check(*Catalogue) error {
	if !h.Kind.Given() && !h.Name.Given() && !h.Path.Given() {
		return errors.New("the heartbeat would match every write; give a kind, a name or a path")
	}
	return checkKinds(h.Kind.Text)
}

// OnlyHeartbeats reports whether every meaningless write to a kind is a heartbeat.
func (c Chatter) OnlyHeartbeats(groupKind string) bool {
	return slices.ContainsFunc(c.Heartbeats, func(h Heartbeat) bool { return h.Kind.Matches(groupKind) && !h.Name.Given() && !h.Path.Given() })
}

// Heartbeat reports whether a meaningless write to these paths is by design.
func (c Chatter) Heartbeat(object record.Ref, paths []string) bool {
	return slices.ContainsFunc(c.Heartbeats, func(h Heartbeat) bool {
		return h.Kind.Matches(object.GroupKind()) && h.Name.Matches(object.Name) &&
			!slices.ContainsFunc(paths, func(path string) bool { return !h.Path.Matches(path) })
	})
}
