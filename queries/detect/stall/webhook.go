package stall

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

var failedWebhook = regexp.MustCompile(`failed calling webhook "([^"]+)"`)

// webhook is one entry of a configuration, with the Service that it calls if that is known to be missing.
type webhook struct {
	gjson.Result
	configuration, lostService *lifecycle.Life
}

// webhooks returns those that refused a request when they could not be reached, in the middle of a step.
func (e *examination) webhooks(l link) (hooks []webhook) {
	at := l.Until
	if !l.current() {
		at = l.Since.Add(l.Duration() / 2)
	}
	for _, kind := range []string{"Validating", "Mutating"} {
		lives := e.Select(evidence.Selector{Cluster: l.Cluster, Kind: kind + "WebhookConfiguration.admissionregistration.k8s.io"})
		for _, configuration := range e.Objects(slices.DeleteFunc(slices.Clone(lives), func(c *lifecycle.Life) bool {
			return !c.ExistedAt(at)
		}), at) {
			for _, entry := range configuration.Get("webhooks").Array() {
				if entry.Get("failurePolicy").Str != "Ignore" {
					hooks = append(hooks, webhook{Result: entry, configuration: configuration.Life})
				}
			}
		}
	}
	return hooks
}

func (e *examination) withService(l link, hook webhook) webhook {
	service := record.Ref{
		Kind: "Service", Namespace: hook.Get("clientConfig.service.namespace").Str, Name: hook.Get("clientConfig.service.name").Str,
	}
	if service.Name != "" {
		hook.lostService = e.missing(l, e.Lives(record.Key{Cluster: l.Cluster, Ref: service}))
	}
	return hook
}

// webhookReported goes by a Namespace's conditions, by a refused request, or by a controller's Event.
func (e *examination) webhookReported(l link) *reason {
	var name string
	var said []finding.Evidence
	if match := failedWebhook.FindStringSubmatch(l.complaint("failed calling webhook")); match != nil {
		name = match[1]
	}
	if refused, _ := l.lastRefusal(); refused != nil && name == "" {
		if match := failedWebhook.FindStringSubmatch(refused.Message); match != nil {
			name, said = match[1], []finding.Evidence{l.refusalEvidence(refused)}
		}
	}
	for _, m := range l.Mentions {
		// An early failure that was not repeated may have been a restart.
		if name == "" && m.Means == catalogue.WebhookFailed && m.Time.After(l.Since.Add(l.Duration()/2)) && !m.Time.After(l.Until) {
			name, said = m.Detail, []finding.Evidence{observed(l.Life, m.Time, "an Event says: "+m.Message)}
		}
	}
	if name == "" {
		return nil
	}
	var hook webhook
	for _, known := range e.webhooks(l) {
		if known.Get("name").Str == name {
			hook = e.withService(l, known)
		}
	}
	r := e.blameWebhook(l, name, hook)
	r.evidence = append(r.evidence, said...)
	return r
}

// webhookInferred finds a webhook without its Service that every attempt to move the deletion on must pass.
func (e *examination) webhookInferred(l link) *reason {
	broken := e.brokenWebhooks(l)
	if len(broken) == 0 {
		return nil
	}
	r := e.blameWebhook(l, broken[0].Get("name").Str, broken[0])
	r.inferred = true
	return r
}

func (e *examination) brokenWebhooks(l link) (broken []webhook) {
	operation, objects := "UPDATE", []*lifecycle.Life{l.Life}
	if lingering := l.lingering(l.step); l.phase != Finalizers {
		operation, objects = "DELETE", slices.DeleteFunc(lingering, func(other *lifecycle.Life) bool { return other.Cluster != l.Cluster })
	}
	if len(objects) == 0 {
		return nil
	}
	for _, hook := range e.webhooks(l) {
		selective := len(hook.Get("namespaceSelector").Map())+len(hook.Get("objectSelector").Map())+
			len(hook.Get("matchConditions").Array()) > 0
		applies := slices.ContainsFunc(hook.Get("rules").Array(), func(rule gjson.Result) bool {
			return lists(rule, "operations", operation) && slices.ContainsFunc(objects, func(object *lifecycle.Life) bool {
				return e.covers(rule, object.Ref)
			})
		})
		if selective || !applies {
			continue
		}
		if hook = e.withService(l, hook); hook.lostService != nil {
			broken = append(broken, hook)
		}
	}
	return broken
}

// failingWith returns a webhook with those that would refuse the request next. The API server reports only the first.
func (e *examination) failingWith(l link, hook webhook) []webhook {
	service := func(w webhook) string { return w.Get("clientConfig.service.[namespace,name]").Raw }
	sameServer := slices.DeleteFunc(e.webhooks(l), func(other webhook) bool {
		return service(hook) == "" || service(other) != service(hook)
	})
	return slices.Concat([]webhook{hook}, sameServer, e.brokenWebhooks(l))
}

func (e *examination) blameWebhook(l link, name string, hook webhook) *reason {
	r := &reason{cause: WebhookFailing, culprit: name, outlook: "It clears when the webhook answers again, or is removed."}
	r.sentence = fmt.Sprintf("Webhook %s %s not answer, so the API server %s the requests that would move it on",
		name, l.tense("does", "did"), l.tense("refuses", "refused"))
	if service := hook.lostService; service != nil {
		r.sentence += fmt.Sprintf(": its %s went %s", service, e.when(service.Cluster, *service.Gone))
		r.evidence = append(r.evidence, went(service))
		r.afterwards = []string{"Next time, remove a webhook's configuration before its Service."}
	}
	r.sentence += "."
	if hook.configuration != nil {
		e.Grounds = append(e.Grounds, hook.configuration.Key)
	}
	if !l.current() {
		return r
	}
	r.steps = []string{"Bring the server of webhook " + name + " back, and the deletion goes on by itself."}
	for _, failing := range e.failingWith(l, hook) {
		if c := failing.configuration; c != nil {
			const advice = "If it is gone for good, save and remove its configuration, which ends every check in that"
			r.steps, e.Grounds = append(r.steps, onCluster(c, advice, wording.Kubectl("delete", c.Key))), append(e.Grounds, c.Key)
		}
	}
	return r
}
