package overview

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAClustersStateAllowsForItsClock(t *testing.T) {
	now := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		behind   time.Duration
		offset   float64
		arriving bool
		want     string
	}{
		{10 * time.Second, 0, true, Current},
		{2 * time.Minute, 0, true, Lagging},
		{2 * time.Minute, 0, false, Silent},
		{10 * time.Minute, -595, true, Current},
		{-5 * time.Minute, 600, false, Silent},
	} {
		cluster := Cluster{State: Silent, CoveredUntil: now.Add(-c.behind), ClockOffsetSeconds: c.offset}
		cluster.judge(now, c.arriving)
		assert.Equal(t, c.want, cluster.State, "%+v", c)
	}
}
