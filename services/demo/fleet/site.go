package fleet

import (
	"container/heap"
	"math/rand/v2"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// entry is one step of a site's history. With no record it ends the open span.
type entry struct {
	// at is the true time, whatever the cluster's clock says.
	at     time.Time
	onHub  bool
	change *record.Change
	event  *record.Event
	span   *record.Coverage
	// slots are the places in the change's keyframe and in its patch that a copy rewrites.
	slots [][][]int
}

// site simulates one managed cluster and its part of the hub.
type site struct {
	Config
	*rand.Rand
	name     string
	troubled bool
	own, hub *cluster
	// off is set while the site has no power.
	off bool

	now     time.Time
	agenda  agenda
	history []entry
	planted []Incident
	failure error
}

func newSite(config Config, index int) *site {
	s := &site{
		Config: config, Rand: rand.New(rand.NewPCG(config.Seed, uint64(index)+1)), name: SiteName(index), troubled: index < config.Troubled,
	}
	if index > 0 {
		s.Watch = nil
	}
	s.own, s.hub = newCluster(s, s.name), newCluster(s, Hub)
	// One in five has a clock that is off.
	if index%5 == 2 {
		s.own.skew = time.Duration(s.IntN(90)-45) * time.Second
	}
	return s
}

func (s *site) simulate() error {
	const day = 24 * time.Hour
	s.now = s.Start.Add(-30*day - s.upTo(300*day))
	s.live()
	for end := s.Start.Add(s.Length); len(s.agenda) > 0 && !s.agenda[0].at.After(end); {
		next := heap.Pop(&s.agenda).(task)
		s.now = next.at
		next.do()
	}
	return s.failure
}

func (s *site) upTo(most time.Duration) time.Duration {
	return time.Duration(s.Int64N(int64(most))).Truncate(time.Microsecond)
}

func (s *site) at(t time.Time, do func()) { heap.Push(&s.agenda, task{t, do}) }

// after adds a little to the delay, so that no two steps share an instant.
func (s *site) after(delay time.Duration, do func()) {
	s.at(s.now.Add(delay+time.Microsecond+s.upTo(delay/20+20*time.Millisecond)), do)
}

// steps runs each after the one before, about a pause apart.
func (s *site) steps(pause time.Duration, steps ...func()) {
	if len(steps) > 0 {
		steps[0]()
		s.after(pause/2+s.upTo(pause), func() { s.steps(pause, steps[1:]...) })
	}
}

// every repeats from the start of the recording.
func (s *site) every(period, jitter time.Duration, do func()) {
	var again func()
	again = func() {
		do()
		s.at(s.now.Add(period+s.upTo(jitter+30*time.Millisecond)), again)
	}
	s.at(s.Start.Add(time.Second+s.upTo(period)), again)
}

// routine is every for what is thinned, and needs the site to have power.
func (s *site) routine(period, jitter time.Duration, do func()) {
	s.every(s.thinned(period), s.thinned(jitter), func() {
		if !s.off {
			do()
		}
	})
}

func (s *site) thinned(period time.Duration) time.Duration { return period * time.Duration(s.Thinning) }

type task struct {
	at time.Time
	do func()
}

// agenda is a heap with the next task first.
type agenda []task

func (a *agenda) Len() int           { return len(*a) }
func (a *agenda) Less(i, j int) bool { return (*a)[i].at.Before((*a)[j].at) }
func (a *agenda) Swap(i, j int)      { (*a)[i], (*a)[j] = (*a)[j], (*a)[i] }
func (a *agenda) Push(t any)         { *a = append(*a, t.(task)) }

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
