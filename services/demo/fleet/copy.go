package fleet

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

const sitePrefix = "site-"

// What a copy changes. Each keeps its length, and the four lengths differ.
var variable = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d|site-\d{5}|"1\d{9}"`)

const uidLength, timeLength, nameLength = 36, len("2006-01-02T15:04:05"), len("site-00001")

// copier makes a simulated site's records another's. The nil one leaves them as they are.
type copier struct {
	name  string
	shift time.Duration
	mask  [uidLength]byte
}

func newCopier(random *rand.Rand, name string, shift time.Duration) *copier {
	c := &copier{name: name, shift: shift}
	for i := range c.mask {
		c.mask[i] = byte(random.UintN(16))
	}
	return c
}

func (c *copier) lag() time.Duration {
	if c == nil {
		return 0
	}
	return c.shift
}

func (c *copier) change(e *entry) record.Change {
	change := *e.change
	if c == nil {
		return change
	}
	if e.slots == nil {
		e.slots = [][][]int{variable.FindAllIndex(change.Keyframe, -1), variable.FindAllIndex(change.Patch, -1)}
	}
	change.Ref, change.ResourceVersion, change.Previous = c.ref(change.Ref), c.version(change.ResourceVersion), c.version(change.Previous)
	c.move(&change.Time, &change.Earliest, &change.Created, &change.DeletionTimestamp)
	change.Keyframe, change.Patch = c.text(change.Keyframe, e.slots[0]), c.text(change.Patch, e.slots[1])
	change.ContentHash ^= c.salt()
	change.Owners = slices.Clone(change.Owners)
	for i, owner := range change.Owners {
		change.Owners[i].Name, change.Owners[i].UID = c.rename(owner.Name), c.uid(owner.UID)
	}
	for key, value := range e.change.Labels {
		if renamed := c.rename(value); renamed != value {
			change.Labels = maps.Clone(change.Labels)
			change.Labels[key] = renamed
		}
	}
	return change
}

func (c *copier) event(e record.Event) record.Event {
	if c != nil {
		e.Namespace, e.Name, e.UID, e.ResourceVersion = c.rename(e.Namespace), c.rename(e.Name), c.uid(e.UID), c.version(e.ResourceVersion)
		e.Regarding, e.Message = c.ref(e.Regarding), c.rename(e.Message)
		c.move(&e.First, &e.Last)
	}
	return e
}

func (c *copier) span(s record.Coverage) record.Coverage {
	if c != nil {
		s.ClusterUID = c.uid(s.ClusterUID)
		c.move(&s.Since, &s.Until, &s.ListedAfter)
	}
	return s
}

func (c *copier) salt() (salt uint64) {
	for _, digit := range c.mask[:16] {
		salt = salt<<4 | uint64(digit)
	}
	return salt
}

func (c *copier) move(times ...*time.Time) {
	for _, t := range times {
		if !t.IsZero() {
			*t = t.Add(c.shift)
		}
	}
}

func (c *copier) ref(r record.Ref) record.Ref {
	r.Namespace, r.Name, r.UID = c.rename(r.Namespace), c.rename(r.Name), c.uid(r.UID)
	return r
}

func (c *copier) rename(text string) string {
	if at := strings.Index(text, sitePrefix); at >= 0 {
		return text[:at] + c.name + c.rename(text[at+nameLength:])
	}
	return text
}

func (c *copier) version(text string) string {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return text
	}
	return strconv.FormatInt(number+int64(c.shift/versionTick), 10)
}

func (c *copier) uid(uid string) string {
	const digits = "0123456789abcdef"
	text := []byte(uid)
	for i, digit := range text {
		if at := strings.IndexByte(digits, digit); at >= 0 {
			text[i] = digits[byte(at)^c.mask[i]]
		}
	}
	return string(text)
}

func (c *copier) text(original []byte, slots [][]int) []byte {
	if original == nil {
		return nil
	}
	text := bytes.Clone(original)
	for _, slot := range slots {
		switch part := text[slot[0]:slot[1]]; len(part) {
		case uidLength:
			copy(part, c.uid(string(part)))
		case timeLength:
			t, _ := time.Parse(time.RFC3339, string(part)+"Z") // The simulation wrote it.
			copy(part, t.Add(c.shift).Format(time.RFC3339))
		case nameLength:
			copy(part, c.name)
		default:
			copy(part[1:], c.version(string(part[1:len(part)-1])))
		}
	}
	return text
}
