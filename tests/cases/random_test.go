package cases

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// randomStory has no right answer. What it must give is the same answer, however it is delivered.
func randomStory(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 7))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	objects := []string{
		"Namespace/site", "ManagedCluster/site", "Widget/site/a", "Widget/site/b", "Widget/site/c", "Pod/site/p", "Binding/x",
	}
	finalizers, deleting := map[string][]string{}, map[string]bool{}
	var born []string
	var story strings.Builder
	at, running := 1.0, true
	say := func(words ...string) {
		fmt.Fprintf(&story, "%.2f %s\n", at, strings.Join(words, " "))
	}
	for range 70 {
		at += []float64{0.05, 0.5, 2, 4, 45}[random.IntN(5)]
		object := pick(objects...)
		held, exists := finalizers[object]
		switch {
		case random.IntN(25) == 0 || !running && random.IntN(4) == 0:
			say(map[bool]string{true: "stop", false: "start"}[running])
			running = !running
		case !exists:
			words := []string{"create", object, "by=" + pick("one", "two"), "label=for=" + pick("site", "a", "b")}
			finalizers[object] = []string{"x/a", "foregroundDeletion"}[:random.IntN(3)]
			for _, name := range finalizers[object] {
				words = append(words, "finalizer="+name)
			}
			if len(born) > 0 && random.IntN(2) == 0 {
				if owner := pick(born...); owner != object {
					words = append(words, "owner="+owner)
				}
			}
			if object == "Namespace/site" {
				finalizers[object] = append(slices.Clone(finalizers[object]), "kubernetes")
			}
			say(words...)
			born = append(born, object)
		case random.IntN(12) == 0:
			say("set", object, "status.seen=$time", "by=one", "every=0.5", "times=40")
			at += 20
		case !deleting[object]:
			say("delete", object)
			deleting[object] = true
		default:
			say("release", object, held[0])
			finalizers[object] = held[1:]
		}
		if deleting[object] && len(finalizers[object]) == 0 {
			delete(finalizers, object)
			delete(deleting, object)
		}
	}
	at++
	say("end")
	return story.String()
}
