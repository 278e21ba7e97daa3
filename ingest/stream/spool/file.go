package spool

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rs/zerolog"
	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/fleetline/fleetline/schema/record"
)

// formatVersion rises when an older shipper could no longer read the file or the notes in it.
const formatVersion = 1

const (
	// The last holder may still be sending what it has, for up to 20 s.
	lockPatience  = 25 * time.Second
	retryInterval = 2 * time.Second
)

// ErrNewer means that a spool is from a later release. It has not been changed.
var ErrNewer = errors.New("the spool is from a newer Fleetline")

var (
	metaBucket, entryBucket, bodyBucket, noteBucket = []byte("meta"), []byte("entries"), []byte("bodies"), []byte("notes")
	formatKey, ledgerKey                            = []byte("format"), []byte("ledger")
)

// Path is the place of a cluster's spool in a folder. Any name fits, on any file system.
func Path(dir, cluster string) string { return filepath.Join(dir, record.Digest(cluster)+".db") }

// ErrInUse means that a shipper has a spool open.
var ErrInUse = errors.New("a shipper has its spool open")

// Remove deletes a spool, if there is one.
func Remove(path string) error {
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: time.Millisecond})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return ErrInUse
	} else if err == nil {
		defer db.Close()
	}
	return errors.Join(os.RemoveAll(path), os.RemoveAll(markOf(path)), os.RemoveAll(path+damaged))
}

const damaged = ".damaged"

// markOf names a file that exists only while the spool holds all that was sent.
// Once batches go out from memory it is removed, which a full disk still allows.
func markOf(path string) string { return path + ".whole" }

type file struct {
	db   *bolt.DB
	path string
	// last is the ledger as it was last written.
	last     ledger
	keepFrom uint64
	marked   bool
	// failure stands for the writes until retryAt, each of which would carry all that the last did.
	failure error
	retryAt time.Time
}

type contents struct {
	ledger
	entries []entry
	whole   bool
}

// update is one transaction.
type update struct {
	ledger
	noteChanges
	entries  []entry
	keepFrom uint64
	final    bool
}

func openFile(path string, log zerolog.Logger) (*file, contents, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, contents{}, err
	}
	var db *bolt.DB
	err := inspect(path)
	if err == nil {
		// Listing the free pages in every transaction would cost more than the records, once a long outage has left many.
		db, err = bolt.Open(path, 0o600, &bolt.Options{Timeout: lockPatience, NoFreelistSync: true, FreelistType: bolt.FreelistMapType})
	}
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, contents{}, fmt.Errorf("another shipper of this cluster has the spool %s open", path)
	case errors.Is(err, errDamaged):
		log.Error().Err(err).Str("file", path+damaged).Msg("the spool is damaged and is set aside; what it had not sent will show as a gap")
		if err := os.Rename(path, path+damaged); err != nil {
			return nil, contents{}, err
		}
		return openFile(path, log)
	case err != nil:
		return nil, contents{}, err
	}
	f := &file{db: db, path: path}
	var saved contents
	if err := db.View(saved.read); err != nil {
		f.close()
		return nil, saved, fmt.Errorf("%s: %w", path, err)
	}
	_, err = os.Stat(markOf(path))
	f.marked = err == nil
	saved.whole = f.marked && saved.Epoch != ""
	return f, saved, nil
}

func (c *contents) read(tx *bolt.Tx) error {
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return nil
	}
	if format := meta.Get(formatKey); !bytes.Equal(format, key(formatVersion)) {
		return fmt.Errorf("%w; upgrade this one, or delete the file to give up what it has not sent (nothing was changed)", ErrNewer)
	}
	if err := json.Unmarshal(meta.Get(ledgerKey), &c.ledger); err != nil {
		return err
	}
	return tx.Bucket(entryBucket).ForEach(func(index, text []byte) error {
		e := entry{index: binary.BigEndian.Uint64(index)}
		err := json.Unmarshal(text, &e)
		c.entries = append(c.entries, e)
		return err
	})
}

func key(index uint64) []byte { return binary.BigEndian.AppendUint64(nil, index) }

func (f *file) close() { _ = f.db.Close() }

func (f *file) write(u update) error {
	if u.ledger == f.last && u.keepFrom == f.keepFrom && len(u.notes) == 0 && f.marked {
		return nil
	}
	if time.Now().Before(f.retryAt) && !u.final {
		return f.failure
	}
	defer f.shrink()
	if err := f.db.Update(u.apply); err != nil {
		f.marked, f.failure, f.retryAt = false, errors.Join(err, os.RemoveAll(markOf(f.path))), time.Now().Add(retryInterval)
		return f.failure
	}
	if f.last, f.keepFrom = u.ledger, u.keepFrom; !f.marked {
		f.marked = os.WriteFile(markOf(f.path), nil, 0o600) == nil
	}
	return nil
}

func (u update) apply(tx *bolt.Tx) (err error) {
	if u.forget && tx.Bucket(noteBucket) != nil {
		if err := tx.DeleteBucket(noteBucket); err != nil {
			return err
		}
	}
	var buckets [4]*bolt.Bucket
	for i, name := range [][]byte{metaBucket, entryBucket, bodyBucket, noteBucket} {
		if buckets[i], err = tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	meta, entries, bodies, notes := buckets[0], buckets[1], buckets[2], buckets[3]
	// These only grow at the end, so their pages need no room left in them.
	entries.FillPercent, bodies.FillPercent = 1, 1

	text, _ := json.Marshal(u.ledger) // Like an entry, it has only numbers, text and a time.
	err = errors.Join(meta.Put(formatKey, key(formatVersion)), meta.Put(ledgerKey, text))
	var dropped [][]byte
	cursor := entries.Cursor()
	for index, _ := cursor.First(); index != nil && binary.BigEndian.Uint64(index) < u.keepFrom; index, _ = cursor.Next() {
		dropped = append(dropped, index)
	}
	for _, index := range dropped {
		err = errors.Join(err, entries.Delete(index), bodies.Delete(index))
	}
	for _, e := range u.entries {
		text, _ := json.Marshal(e)
		err = errors.Join(err, entries.Put(key(e.index), text), bodies.Put(key(e.index), e.body))
	}
	// In any other order, each key of a large transaction would move all those after it.
	for _, name := range slices.Sorted(maps.Keys(u.notes)) {
		if note := u.notes[name]; note == nil {
			err = errors.Join(err, notes.Delete([]byte(name)))
		} else {
			err = errors.Join(err, notes.Put([]byte(name), note))
		}
	}
	return err
}

// body is nil if the batch has been dropped meanwhile.
func (f *file) body(index uint64) []byte { return f.get(bodyBucket, key(index)) }

func (f *file) note(key string) []byte { return f.get(noteBucket, []byte(key)) }

func (f *file) get(bucket, key []byte) (value []byte) {
	_ = f.db.View(func(tx *bolt.Tx) error {
		value = bytes.Clone(tx.Bucket(bucket).Get(key))
		return nil
	})
	return value
}

func (f *file) eachNote(visit func(key string, note []byte) error) error {
	return f.db.View(func(tx *bolt.Tx) error {
		return tx.Bucket(noteBucket).ForEach(func(name, note []byte) error { return visit(string(name), note) })
	})
}
