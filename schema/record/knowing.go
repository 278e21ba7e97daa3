package record

import (
	"slices"
	"strings"
)

func nameMark(name Ref) string { return "#" + Digest(name.Group, name.Kind, name.Namespace, name.Name) }

// Knows reports whether the span would have a record of any object under a name, so that having none shows that there was none.
func (c *Coverage) Knows(name Ref) bool {
	return !c.ListedAfter.IsZero() && slices.Contains(c.Watched, name.GroupKind()) &&
		(!c.Excerpt || strings.Contains(c.Span, nameMark(name)))
}

// Knowing returns an excerpt of a span that still knows one name.
func (c Coverage) Knowing(name Ref) Coverage {
	c.Span, c.Excerpt, c.Watched, c.Unwatched = c.Span+nameMark(name), true, []string{name.GroupKind()}, nil
	return c
}
