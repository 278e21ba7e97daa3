package spool

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
)

func open(t testing.TB, path string, limit int64) *Spool {
	t.Helper()
	s, err := Open(path, limit, zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(s.file.close)
	return s
}

// crash lets go of the file without saving.
func (s *Spool) crash() { s.file.close() }

// add saves one batch, with this many bytes that do not compress, and a note that names it.
func (s *Spool) add(name string, size int) {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	s.Add(record.Batch{Changes: []record.Change{{
		Ref: record.Ref{Kind: "ConfigMap", Name: name, UID: name}, ResourceVersion: "1", Op: record.OpCreate, Source: "test",
		Time: time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC), Precision: record.Exact,
		Keyframe: fmt.Appendf(nil, `{"data":"%s"}`, base64.StdEncoding.EncodeToString(noise)),
	}}}, map[string][]byte{"last": []byte(name)})
}

func names(t *testing.T, chunk *Chunk) (all []string) {
	t.Helper()
	require.NotNil(t, chunk)
	batch, err := stream.Decode(chunk.Body)
	require.NoError(t, err)
	for _, change := range batch.Changes {
		all = append(all, change.Name)
	}
	return all
}

func notes(t *testing.T, s *Spool) map[string]string {
	all := map[string]string{}
	require.NoError(t, s.Recall(func(key string, note []byte) error {
		all[key] = string(note)
		return nil
	}))
	return all
}

func TestAfterAnyCrashTheNotesSayWhatTheBatchesHold(t *testing.T) {
	for seed := range uint64(10) {
		random, path := rand.New(rand.NewPCG(seed, 0)), Path(t.TempDir(), "edge")
		s := open(t, path, DefaultLimit)
		s.add("0", 10)
		s.Save()
		epoch, added, saved := s.Position().Epoch, 0, 0
		var received []string
		next := uint64(1)
		send := func() bool {
			chunk := s.Next()
			if chunk == nil {
				return false
			}
			require.Equal(t, epoch, chunk.Epoch)
			require.LessOrEqual(t, chunk.First, next, "no number is left out")
			for _, name := range names(t, chunk) {
				if n, _ := strconv.Atoi(name); n >= len(received) {
					received = append(received, name)
				}
			}
			next = max(next, chunk.Last+1)
			s.MarkSent(chunk)
			return true
		}
		for range 60 {
			require.Equal(t, strconv.Itoa(added), string(s.Note("last")))
			switch random.IntN(6) {
			case 0:
				s.Save()
				saved = added
			case 1:
				send()
				require.LessOrEqual(t, len(received), saved+1, "nothing goes out that a crash could take back")
			case 2:
				s.crash()
				s, added = open(t, path, DefaultLimit), saved
				require.Equal(t, map[string]string{"last": strconv.Itoa(saved)}, notes(t, s))
			default:
				added++
				s.add(strconv.Itoa(added), 100)
			}
		}
		for s.Save(); send(); {
		}
		require.Len(t, received, added+1, "seed %d", seed)
		for i, name := range received {
			require.Equal(t, strconv.Itoa(i), name)
		}
	}
}

func TestSentBatchesAreKeptUntilConfirmedOrCrowdedOut(t *testing.T) {
	s := open(t, Path(t.TempDir(), "edge"), 150_000)
	addSaved := func(all ...string) {
		for _, name := range all {
			s.add(name, 20_000)
			s.Save()
		}
	}
	addSaved("a", "b", "c")
	assert.InDelta(t, 0.5, s.Fullness(), 0.1)
	s.MarkSent(s.Next())
	assert.Zero(t, s.Fullness())
	epoch := s.Position().Epoch
	assert.Equal(t, []string{"b", "c"}, names(t, s.Again(epoch, 2, 9)))
	assert.Nil(t, s.Again("another", 2, 3))

	s.Confirm(epoch, record.Receipt{Through: 3}, 1)
	assert.Nil(t, s.Again(epoch, 1, 3))
	addSaved("d", "e", "f", "g", "h", "i", "j", "k")
	assert.EqualValues(t, 4, s.Position().Oldest)
	assert.Greater(t, s.Fullness(), 1.0)
	assert.Equal(t, []string{"d", "e", "f", "g", "h", "i", "j", "k"}, names(t, s.Next()), "the spool itself drops nothing unsent")
}

func TestANewEpochStillSendsTheOld(t *testing.T) {
	path := Path(t.TempDir(), "edge")
	s := open(t, path, DefaultLimit)
	s.add("old", 10)
	s.Forget()
	s.Add(record.Batch{}, map[string][]byte{"fresh": []byte("1")})
	s.Close()

	s = open(t, path, DefaultLimit)
	assert.Equal(t, map[string]string{"fresh": "1"}, notes(t, s))
	s.add("new", 10)
	s.Save()
	first := s.Next()
	s.MarkSent(first)
	second := s.Next()
	assert.Equal(t, []string{"old", "new"}, append(names(t, first), names(t, second)...))
	assert.NotEqual(t, first.Epoch, second.Epoch)
	assert.EqualValues(t, 1, second.First)
}

func TestWhatWentOutFromMemoryIsNeverNumberedTwice(t *testing.T) {
	path := Path(t.TempDir(), "edge")
	s := open(t, path, DefaultLimit)
	s.add("on disk", 10)
	s.Save()
	s.file.db.MaxSize = 1
	s.add("in memory", 200_000)
	s.Save()
	require.Error(t, s.Trouble())
	require.ErrorContains(t, s.AtRisk(), "neither sent nor saved")
	sent := s.Next()
	assert.Equal(t, []string{"on disk", "in memory"}, names(t, sent))
	s.MarkSent(sent)
	require.NoError(t, s.AtRisk())

	s.crash()
	s = open(t, path, DefaultLimit)
	assert.NotEqual(t, sent.Epoch, s.Position().Epoch)
	assert.Empty(t, notes(t, s), "they are older than what the store has")
}

func TestANewerSpoolIsRefusedUntouched(t *testing.T) {
	path := Path(t.TempDir(), "edge")
	s := open(t, path, DefaultLimit)
	s.add("a", 10)
	s.Save()
	require.NoError(t, s.file.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, key(formatVersion+1)) }))
	s.crash()
	before, err := os.ReadFile(path)
	require.NoError(t, err)

	_, err = Open(path, DefaultLimit, zerolog.Nop())
	require.ErrorIs(t, err, ErrNewer)
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestADamagedSpoolIsSetAside(t *testing.T) {
	whole := Path(t.TempDir(), "edge")
	s := open(t, whole, DefaultLimit)
	for i := range 50 {
		s.add(strconv.Itoa(i), 5000)
		s.Save()
	}
	s.Close()
	good, err := os.ReadFile(whole)
	require.NoError(t, err)
	const headers = 2 * 4096
	for name, content := range map[string][]byte{
		"not a spool":  []byte("text"),
		"all zeros":    make([]byte, len(good)),
		"cut short":    good[:headers+4096],
		"zeroed pages": append(good[:headers:headers], make([]byte, len(good)-headers)...),
	} {
		t.Run(name, func(t *testing.T) {
			path := Path(t.TempDir(), "edge")
			require.NoError(t, errors.Join(os.WriteFile(path, content, 0o600), os.WriteFile(markOf(path), nil, 0o600)))
			s := open(t, path, DefaultLimit)
			assert.Nil(t, s.Next())
			assert.Empty(t, notes(t, s))
			assert.FileExists(t, path+damaged)
		})
	}
}

func TestRemoveSparesASpoolThatIsOpen(t *testing.T) {
	dir := t.TempDir()
	path := Path(dir, "../edge/1")
	s := open(t, path, DefaultLimit)
	require.ErrorIs(t, Remove(path), ErrInUse)
	s.Close()
	require.NoError(t, Remove(path))
	left, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestANoteIsReadBackWhateverTheDiskDoes(t *testing.T) {
	path := Path(t.TempDir(), "edge")
	working, failing := open(t, path, DefaultLimit), open(t, path+"2", DefaultLimit)
	failing.Save()
	failing.file.failure, failing.file.retryAt = errDamaged, time.Now().Add(time.Hour)
	for name, s := range map[string]*Spool{
		"working": working, "failing": failing, "in memory": InMemory(DefaultLimit, nil, zerolog.Nop()),
	} {
		ctx, stop := context.WithCancel(t.Context())
		var saving sync.WaitGroup
		saving.Go(func() {
			for ctx.Err() == nil {
				s.Save()
			}
		})
		random, want := rand.New(rand.NewPCG(1, 2)), map[string][]byte{}
		for step := range 5000 {
			key := strconv.Itoa(random.IntN(20))
			assert.Equal(t, want[key], s.Note(key), name)
			if want[key] = []byte(strconv.Itoa(step)); random.IntN(4) == 0 {
				want[key] = nil
			}
			if s.Add(record.Batch{}, map[string][]byte{key: want[key]}); random.IntN(500) == 0 {
				s.Forget()
				clear(want)
			}
		}
		stop()
		saving.Wait()
	}
}
