package wording

import "github.com/fleetline/fleetline/schema/record"

// Context stands for the reader's context for a cluster. The cluster's own name will not do: it may be the name of
// another cluster's context. kubectl refuses a context that does not exist, so a command that is pasted unchanged does nothing.
func Context(cluster string) string { return "<context of " + cluster + ">" }

// KubectlOn gives a kubectl command for a cluster. The context comes last, where it is easiest to edit.
func KubectlOn(cluster string, words ...string) string {
	return "kubectl " + Command(words...) + " " + Command("--context", Context(cluster))
}

// Kubectl gives a kubectl command on one object.
func Kubectl(verb string, object record.Key, rest ...string) string {
	return KubectlOn(object.Cluster, append(onObject(verb, object.Ref), rest...)...)
}

// Batch is a command on some objects of one cluster and namespace.
type Batch struct {
	Cluster, Command string
}

// A longer command is hard to check before it is run.
const objectsPerCommand = 50

// KubectlEach gives the commands that reach all of some objects, in the order in which those first appear.
func KubectlEach(verb string, objects []record.Key) (batches []Batch) {
	type place struct{ cluster, namespace string }
	var groups [][]record.Key
	open, seen := map[place]int{}, map[record.Key]bool{}
	for _, object := range objects {
		at := place{object.Cluster, object.Namespace}
		if seen[object.WithoutUID()] {
			continue
		}
		if i, has := open[at]; !has || len(groups[i]) == objectsPerCommand {
			open[at], groups = len(groups), append(groups, nil)
		}
		groups[open[at]], seen[object.WithoutUID()] = append(groups[open[at]], object), true
	}
	for _, group := range groups {
		words := []string{verb}
		for _, object := range group {
			words = append(words, Resource(object.Ref))
		}
		first := group[0]
		batches = append(batches, Batch{first.Cluster, KubectlOn(first.Cluster, append(words, Namespace(first.Ref)...)...)})
	}
	return batches
}
