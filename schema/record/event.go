package record

import "time"

// Event is one version of a Kubernetes Event, from either Event API.
type Event struct {
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	UID             string `json:"uid"`
	ResourceVersion string `json:"rv"`

	// Regarding is the object that the Event hangs on, which is not always the
	// one that its message is about.
	Regarding Ref    `json:"regarding"`
	Type      string `json:"type"`
	Reason    string `json:"reason"`
	Message   string `json:"message"`
	Reporter  string `json:"reporter"`

	// Count is cumulative, and a lower bound: recorders drop repeats.
	Count int64     `json:"count"`
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
	// SlackSeconds is how much earlier than Last it may have been, since a table gives only rounded ages.
	SlackSeconds      int64 `json:"slackSeconds,omitempty"`
	FirstSlackSeconds int64 `json:"firstSlackSeconds,omitempty"`
}

// AnySlack is the slack of an Event whose age is unknown.
const AnySlack = -1
