package registrar

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/services/credentials/authority"
)

func TestWhatAPassDecides(t *testing.T) {
	const day = 24 * time.Hour
	a, err := authority.Init(t.Context(), authority.Folder(t.TempDir()), nil)
	require.NoError(t, err)
	for cluster, left := range map[string]time.Duration{"fresh": 46 * day, "due": 44 * day, "revoked": day, "by-hand": day} {
		_, err := a.Issue(cluster, left)
		require.NoError(t, err)
	}
	require.NoError(t, a.Revoke("revoked"))
	r := Registrar{Config: Config{Term: 90 * day, Grace: time.Hour}}
	members := map[string]bool{"new": true, "fresh": true, "due": true, "revoked": true}

	salt := a.Clusters()["due"].Salt
	assert.Equal(t, map[string]string{
		"new": "issued a credential", "due": "issued a credential", "fresh": "enrolled", "revoked": "enrolled",
	}, r.decide(a, members, true))
	assert.Equal(t, salt, a.Clusters()["due"].Salt, "one revocation must end the old credential too")
	assert.Empty(t, r.decide(a, members, true))

	delete(members, "new")
	assert.Empty(t, r.decide(a, members, false), "a list that could not be read says nothing of who has left")
	assert.Len(t, r.decide(a, members, true), 1)
	assert.Equal(t, authority.Leaving, a.Clusters()["new"].State())
	assert.Empty(t, r.decide(a, members, true))
	members["new"] = true
	r.decide(a, members, true)
	assert.Equal(t, authority.Valid, a.Clusters()["new"].State())

	r.Grace = 0
	r.decide(a, nil, true)
	assert.Len(t, r.decide(a, nil, true), 4)
	assert.Len(t, a.Clusters(), 1)
	assert.Equal(t, authority.Valid, a.Clusters()["by-hand"].State())
}
