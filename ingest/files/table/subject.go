package table

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/fleetline/fleetline/ingest/files/paste"
	"github.com/fleetline/fleetline/schema/record"
)

var (
	namespaceFlag = regexp.MustCompile(`\s(?:-n[ =]?|--namespace[ =])['"]?([a-z0-9][a-z0-9-]*)`)
	describedKind = regexp.MustCompile(
		`\sdescribe (?:(?:-n|--namespace|--context|--kubeconfig) \S+ |-\S+ )*([A-Za-z][\w.-]*)(?:/(\S+)| ([a-z0-9]\S*))?`)
	describeField = regexp.MustCompile(`^([A-Z][\w -]*):(?:\s+(.*))?$`)
)

// describe does not print the kind of Kubernetes' own objects, but each has a field that no other has.
var kindsByField = map[string]string{
	"Containers": "Pod", "QoS Class": "Pod", "Roles": "Node", "Unschedulable": "Node", "StrategyType": "Deployment",
	"Update Strategy": "StatefulSet", "Desired Number of Nodes Scheduled": "DaemonSet", "Completions": "Job", "Schedule": "CronJob",
	"Session Affinity": "Service", "Used By": "PersistentVolumeClaim", "Mounted By": "PersistentVolumeClaim",
	"Reclaim Policy":  "PersistentVolume",
	"Default backend": "Ingress", "Min replicas": "HorizontalPodAutoscaler", "Subsets": "Endpoints", "Mountable secrets": "ServiceAccount",
}

// subject is what the rows are about where they do not say: the object described, or the command's namespace.
type subject struct {
	record.Ref
	// margin is the indentation of the fields, or -1 outside a description.
	margin int
	// likelyKind is one that another field may yet overrule.
	likelyKind, commandKind string
}

func subjectOf(command string) subject {
	s := subject{margin: -1}
	if match := namespaceFlag.FindStringSubmatch(command); match != nil {
		s.Namespace = match[1]
	}
	if match := describedKind.FindStringSubmatch(command); match != nil {
		s.commandKind, s.Name = match[1], cmp.Or(match[2], match[3])
	}
	return s
}

// take reports whether a line is one of a description's own fields.
func (s *subject) take(line paste.Line, onlyNames bool) (field string, isField bool) {
	match := describeField.FindStringSubmatch(line.Text)
	if match == nil || s.margin >= 0 && line.Indent > s.margin ||
		(s.margin < 0 || onlyNames) && match[1] != "Name" && match[1] != "Events" {
		return "", false
	}
	field, value := match[1], match[2]
	switch {
	case field == "Name":
		*s = subject{Ref: record.Ref{Name: value}, margin: line.Indent, commandKind: s.commandKind}
	case field == "Namespace":
		s.Namespace = value
	case field == "Kind":
		s.Kind = value
	case field == "API Version":
		s.Group = record.GroupOf(value)
	case field == "Pods Status":
		s.likelyKind = "ReplicaSet"
	case kindsByField[field] != "":
		s.Kind = cmp.Or(s.Kind, kindsByField[field])
	}
	return field, true
}

// regarding gives the object that a row's Event hangs on.
func (s *subject) regarding(found map[string]string) record.Ref {
	ref := record.Ref{Kind: found["kind"], Name: found["object"], Namespace: cmp.Or(found["namespace"], s.Namespace)}
	if ref.Kind == "" {
		ref.Kind, ref.Group, ref.Name = cmp.Or(s.Kind, s.commandKind, s.likelyKind), s.Group, s.Name
	} else if ref.Name == "" {
		ref.Name = eventSuffix.ReplaceAllString(found["name"], "")
	}
	if kind, group, qualified := strings.Cut(ref.Kind, "."); qualified {
		ref.Kind, ref.Group = kind, group
	}
	// kubectl get prints a kind in lower case. The Events of what has no namespace are kept in default.
	if common, known := record.CommonKindNamed(ref.Kind); known && (ref.Group == "" || ref.Group == common.Group) {
		if ref.Kind, ref.Group = common.Kind, common.Group; !common.Namespaced {
			ref.Namespace = ""
		}
	}
	return ref
}

// An Event is named after its object and the time.
var eventSuffix = regexp.MustCompile(`\.[0-9a-f]{16}$`)
