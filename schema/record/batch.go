package record

import (
	"errors"
	"fmt"
	"slices"
)

// Batch holds records of one cluster. The cluster's name travels outside it,
// so that a sender cannot claim to be another.
type Batch struct {
	Changes  []Change    `json:"changes,omitempty"`
	Events   []Event     `json:"events,omitempty"`
	Requests []Request   `json:"requests,omitempty"`
	Kinds    []KindNames `json:"kinds,omitempty"`
	Coverage []Coverage  `json:"coverage,omitempty"`
	Failures []Failure   `json:"failures,omitempty"`
}

// Append adds other's records to b.
func (b *Batch) Append(other Batch) {
	b.Changes = append(b.Changes, other.Changes...)
	b.Events = append(b.Events, other.Events...)
	b.Requests = append(b.Requests, other.Requests...)
	b.Kinds = append(b.Kinds, other.Kinds...)
	b.Coverage = append(b.Coverage, other.Coverage...)
	b.Failures = append(b.Failures, other.Failures...)
}

// Len counts the records.
func (b *Batch) Len() int {
	return len(b.Changes) + len(b.Events) + len(b.Requests) + len(b.Kinds) + len(b.Coverage) + len(b.Failures)
}

// Routine reports whether the batch has nothing but renewals of Leases, for which nobody waits.
func (b *Batch) Routine() bool {
	return b.Len() == len(b.Changes) && !slices.ContainsFunc(b.Changes, func(c Change) bool { return !c.IsLease() || c.Milestone() })
}

// Size estimates the encoded size in bytes, for bounding buffers.
func (b *Batch) Size() int {
	const fixedFields = 512
	size := b.Len() * fixedFields
	for i := range b.Changes {
		size += len(b.Changes[i].Keyframe) + len(b.Changes[i].Patch)
	}
	for i := range b.Events {
		size += len(b.Events[i].Message)
	}
	for i := range b.Requests {
		size += len(b.Requests[i].Message) + len(b.Requests[i].Members)*fixedFields
	}
	for i := range b.Failures {
		size += len(b.Failures[i].Message)
	}
	return size
}

// Validate refuses a batch that the store could not take or the analyser could not use.
func (b *Batch) Validate() error {
	for i := range b.Changes {
		if err := b.Changes[i].validate(); err != nil {
			return fmt.Errorf("a change to %q: %w", b.Changes[i].Ref, err)
		}
	}
	for _, event := range b.Events {
		if event.UID == "" {
			return fmt.Errorf("the Event %q has no UID", event.Name)
		}
		if err := errors.Join(CheckTime(event.First), CheckTime(event.Last)); err != nil {
			return fmt.Errorf("the Event %q: %w", event.Name, err)
		}
	}
	for i := range b.Requests {
		if err := b.Requests[i].validate(); err != nil {
			return fmt.Errorf("the request %q: %w", b.Requests[i].ID, err)
		}
	}
	for _, span := range b.Coverage {
		if span.Source == "" || span.Span == "" || span.Until.Before(span.Since) {
			return errors.New("a coverage record lacks its source or span, or ends before it begins")
		}
		if err := errors.Join(CheckTime(span.Since), CheckTime(span.Until), checkOptionalTimes(span.ListedAfter)); err != nil {
			return fmt.Errorf("a coverage record: %w", err)
		}
	}
	for _, failure := range b.Failures {
		if err := errors.Join(CheckTime(failure.Since), CheckTime(failure.Until)); err != nil {
			return fmt.Errorf("a report of a failure to watch: %w", err)
		}
	}
	return nil
}

func (c *Change) validate() error {
	switch {
	case c.Kind == "" || c.Name == "" || c.UID == "" || c.ResourceVersion == "" || c.Source == "":
		return errors.New("its kind, name, UID, resourceVersion or source is missing")
	case !slices.Contains([]Op{OpBaseline, OpCreate, OpUpdate, OpDelete}, c.Op):
		return fmt.Errorf("unknown operation %q", c.Op)
	case !slices.Contains([]Precision{Exact, Second, Interval}, c.Precision):
		return fmt.Errorf("unknown precision %q", c.Precision)
	case len(c.Keyframe) == 0 && c.Previous == "":
		return errors.New("it has neither a keyframe nor a base")
	case len(c.FinalizerManagers) != len(c.Finalizers):
		return errors.New("its finalizers and their managers differ in number")
	}
	if err := CheckTime(c.Time); err != nil {
		return err
	}
	return checkOptionalTimes(c.Earliest, c.Created, c.DeletionTimestamp)
}
