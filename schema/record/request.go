package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Effect is what a request did, as far as its audit entry shows.
type Effect string

// Without the response's body, a request that succeeded has EffectUnknown.
const (
	EffectFailed  Effect = "failed"
	EffectDryRun  Effect = "dry-run"
	EffectNone    Effect = "none"
	EffectCreated Effect = "created"
	EffectUpdated Effect = "updated"
	// EffectMarked began a deletion that something holds.
	EffectMarked  Effect = "marked"
	EffectDeleted Effect = "deleted"
	EffectUnknown Effect = "unknown"
)

var effects = []Effect{EffectFailed, EffectDryRun, EffectNone, EffectCreated, EffectUpdated, EffectMarked, EffectDeleted, EffectUnknown}

// Request is the audit entry of a write. Its identity is its ID.
type Request struct {
	ID string `json:"id"`
	// Ref has no name for a collection, and no UID unless the entry gives one.
	// Without a body, its kind is a guess from Resource.
	Ref
	Resource    string `json:"resource"`
	Subresource string `json:"subresource,omitempty"`
	Verb        string `json:"verb"`
	// Level is the audit policy's: Metadata, Request or RequestResponse.
	Level string `json:"level"`

	Received time.Time `json:"received"`
	// Time is when the response was complete.
	Time time.Time `json:"time"`

	// User is whose rights applied. Impersonator is who acted as that user, if anyone did.
	User         string `json:"user"`
	Impersonator string `json:"impersonator,omitempty"`
	UserAgent    string `json:"userAgent,omitempty"`
	SourceIP     string `json:"sourceIP,omitempty"`

	Code int64 `json:"code"`
	// Message says why it failed.
	Message string `json:"message,omitempty"`
	Effect  Effect `json:"effect"`

	// BaseVersion is the version that an update was meant for, and ResourceVersion the one in the response.
	BaseVersion     string `json:"baseVersion,omitempty"`
	ResourceVersion string `json:"rv,omitempty"`

	// Query holds a collection's selectors, as in a URL.
	Query string `json:"query,omitempty"`
	// Members are the objects whose deletion the request is known to have begun.
	Members []Member `json:"members,omitempty"`
}

// Member is one object that a request asked to go.
type Member struct {
	Name         string `json:"name"`
	UID          string `json:"uid"`
	GraceSeconds int64  `json:"graceSeconds,omitempty"`
}

// Deletes reports whether the request asks for something to go.
func (r *Request) Deletes() bool {
	return r.Verb == "delete" || r.Verb == "deletecollection" || r.Subresource == "eviction"
}

// Accepted reports whether the request was carried out, whatever it changed.
func (r *Request) Accepted() bool { return r.Effect != EffectFailed && r.Effect != EffectDryRun }

// MayBeDryRun is true of a delete that was logged without its body, which is where clients put that option.
func (r *Request) MayBeDryRun() bool {
	return r.Deletes() && r.Effect == EffectUnknown && !strings.HasPrefix(r.Level, "Request")
}

// Program names the client. kube-controller-manager ends its user agent with the controller's name.
func (r *Request) Program() string {
	program, _, _ := strings.Cut(r.UserAgent, "/")
	if _, build, found := strings.Cut(r.UserAgent, ") kubernetes/"); found {
		if _, controller, named := strings.Cut(build, "/"); named {
			return controller[strings.LastIndex(controller, ":")+1:]
		}
	}
	return program
}

// Who words the request's sender: "jo (kubectl)".
func (r *Request) Who() string {
	who := r.User
	if r.Impersonator != "" {
		who = r.Impersonator + " as " + who
	}
	if program := r.Program(); !strings.Contains(who, program) {
		who += " (" + program + ")"
	}
	return who
}

func (r *Request) validate() error {
	switch {
	case r.ID == "" || r.Verb == "" || r.Resource == "" || r.Kind == "":
		return errors.New("its audit ID, verb, resource or kind is missing")
	case !slices.Contains(effects, r.Effect):
		return fmt.Errorf("unknown effect %q", r.Effect)
	}
	return errors.Join(CheckTime(r.Received), CheckTime(r.Time))
}
