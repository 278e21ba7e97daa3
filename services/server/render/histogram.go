package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetline/fleetline/queries/answer/report"
)

// The chart's size, in its own units.
const (
	chartWidth = 720.0
	barsTop    = 30.0
	barsBottom = 150.0
)

// Bar is a bucket as it is drawn.
type Bar struct {
	report.Bucket
	From, Range   string
	Total         int
	X, Width, Top float64
	Parts         []BarPart
}

// BarPart is one ending's share of a bar.
type BarPart struct {
	Class     string
	Y, Height float64
}

// Middle is where a bar's labels go.
func (b Bar) Middle() float64 { return b.X + b.Width/2 }

// Blocks draws a bar in text.
func (b Bar) Blocks() string { return strings.Repeat("█", int((barsBottom-b.Top+3.99)/4)) }

func edge(seconds float64) string {
	switch d := time.Duration(seconds) * time.Second; {
	case d == 0:
		return "0"
	case d >= 24*time.Hour:
		return fmt.Sprintf("%gd", d.Hours()/24)
	case d >= time.Hour:
		return fmt.Sprintf("%gh", d.Hours())
	default:
		return fmt.Sprintf("%gm", d.Minutes())
	}
}

// Bars lays the histogram out. It is empty without stalls.
func (d Document) Bars() []Bar {
	bars := make([]Bar, len(d.Histogram))
	for i, bucket := range d.Histogram {
		bars[i] = Bar{
			Bucket: bucket, From: edge(bucket.FromSeconds), Range: edge(bucket.FromSeconds) + " or more",
			Total: bucket.Ended + bucket.Forced + bucket.Open,
		}
		if i > 0 {
			bars[i-1].Range = bars[i-1].From + " to " + bars[i].From
		}
	}
	peak := slices.MaxFunc(append(bars, Bar{}), func(a, b Bar) int { return a.Total - b.Total }).Total
	if peak == 0 {
		return nil
	}
	for i := range bars {
		b := &bars[i]
		b.Width = chartWidth/float64(len(bars)) - 2
		b.X, b.Top = float64(i)*(b.Width+2)+1, barsBottom
		for j, count := range []int{b.Ended, b.Forced, b.Open} {
			if count > 0 {
				height := max(float64(count)/float64(peak)*(barsBottom-barsTop), 2)
				b.Top -= height
				b.Parts = append(b.Parts, BarPart{[]string{"ended", "forced", "open"}[j], b.Top, height})
			}
		}
	}
	return bars
}
