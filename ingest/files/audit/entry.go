package audit

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/schema/record"
)

// Entry is one stage of one request.
type Entry struct {
	AuditID      string `json:"auditID"`
	Level        string `json:"level"`
	Stage        string `json:"stage"`
	RequestURI   string `json:"requestURI"`
	Verb         string `json:"verb"`
	User         user   `json:"user"`
	Impersonated user   `json:"impersonatedUser"`

	SourceIPs []string `json:"sourceIPs"`
	UserAgent string   `json:"userAgent"`
	ObjectRef struct {
		Group           string `json:"apiGroup"`
		Version         string `json:"apiVersion"`
		Resource        string `json:"resource"`
		Subresource     string `json:"subresource"`
		Namespace       string `json:"namespace"`
		Name            string `json:"name"`
		UID             string `json:"uid"`
		ResourceVersion string `json:"resourceVersion"`
	} `json:"objectRef"`
	Status struct {
		Code    int64  `json:"code"`
		Message string `json:"message"`
		Reason  string `json:"reason"`
		Details struct {
			UID string `json:"uid"`
		} `json:"details"`
	} `json:"responseStatus"`
	RequestObject  jsontext.Value `json:"requestObject"`
	ResponseObject jsontext.Value `json:"responseObject"`

	ReceivedText string `json:"requestReceivedTimestamp"`
	StageText    string `json:"stageTimestamp"`
	// Timestamp is the only time before Kubernetes 1.9.
	Timestamp string `json:"timestamp"`

	Received time.Time `json:"-"`
	Time     time.Time `json:"-"`
}

type user struct {
	Name string `json:"username"`
}

// Parse reads an entry of any version of audit.k8s.io.
func Parse(text []byte) (*Entry, error) {
	e := &Entry{}
	if err := json.Unmarshal(text, e, jsontext.AllowDuplicateNames(true)); err != nil {
		if wrong := new(json.SemanticError); errors.As(err, &wrong) && wrong.JSONPointer != "" {
			return nil, fmt.Errorf("the audit entry's %s has the wrong type", wrong.JSONPointer[1:])
		}
		return nil, errors.New("this is not an audit entry")
	}
	if e.AuditID == "" || e.Verb == "" {
		return nil, errors.New(`this is not an audit entry, which has an "auditID" and a "verb"`)
	}
	var err error
	if e.Received, err = parseTime(cmp.Or(e.ReceivedText, e.Timestamp, e.StageText)); err == nil {
		e.Time, err = parseTime(cmp.Or(e.StageText, e.ReceivedText, e.Timestamp))
	}
	return e, err
}

func parseTime(text string) (time.Time, error) {
	at, ok := record.ParseInstant(text)
	if !ok {
		return at, fmt.Errorf("the audit entry's time is %q; it needs one with a zone, like 2026-03-01T09:30:00.5Z", text)
	}
	return at.Truncate(time.Microsecond), record.CheckTime(at)
}

// Writes reports whether the verb is one that can change something.
func (e *Entry) Writes() bool {
	return slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, e.Verb)
}

// Final is false for the stages before the response.
func (e *Entry) Final() bool { return e.Stage != "RequestReceived" && e.Stage != "ResponseStarted" }

// Posting to these opens a connection or makes a token, and stores nothing.
var passing = []string{"exec", "attach", "portforward", "proxy", "token"}

// asksOnly reports whether a write is really a question, as an access review is.
func (e *Entry) asksOnly() bool {
	ref := &e.ObjectRef
	group, _, _ := strings.Cut(ref.Group, ".")
	return ref.Resource == "" || slices.Contains(passing, ref.Subresource) ||
		strings.HasSuffix(ref.Resource, "reviews") &&
			slices.Contains([]string{"authorization", "authentication", "security", "oauth"}, group)
}

func (e *Entry) query() url.Values {
	_, text, _ := strings.Cut(e.RequestURI, "?")
	query, _ := url.ParseQuery(text) // What can be read of it is enough.
	return query
}

func (e *Entry) dryRun() bool {
	if strings.Contains(e.RequestURI, "dryRun") && e.query().Get("dryRun") != "" {
		return true
	}
	return (strings.HasPrefix(e.Verb, "delete") || e.ObjectRef.Subresource == "eviction") && len(e.deleteOption("dryRun").Array()) > 0
}

// deleteOption reads the request's body, where the log has it, or else its URL.
func (e *Entry) deleteOption(name string) gjson.Result {
	for _, path := range []string{name, "deleteOptions." + name} {
		if option := gjson.GetBytes(e.RequestObject, path); option.Exists() {
			return option
		}
	}
	if text := e.query().Get(name); text != "" {
		return gjson.Result{Type: gjson.String, Str: text}
	}
	return gjson.Result{}
}

func (e *Entry) selectors() string {
	query, kept := e.query(), url.Values{}
	for _, name := range []string{"labelSelector", "fieldSelector"} {
		if text := query.Get(name); text != "" {
			kept.Set(name, text)
		}
	}
	return kept.Encode()
}
