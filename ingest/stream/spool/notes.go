package spool

import "maps"

// noteChanges are notes that the file does not have yet. A nil one is deleted, and with forget they replace all that it has.
type noteChanges struct {
	notes  map[string][]byte
	forget bool
}

func (c *noteChanges) add(notes map[string][]byte) {
	for key, note := range notes {
		if c.notes[key] = note; note == nil && c.forget {
			delete(c.notes, key)
		}
	}
}

// after returns the changes with some earlier ones before them.
func (c noteChanges) after(earlier noteChanges) noteChanges {
	if c.forget {
		return c
	}
	maps.Copy(earlier.notes, c.notes)
	return earlier
}

// Note returns the latest under a key, saved or not, or nil. The caller does not change it.
func (s *Spool) Note(key string) []byte {
	s.mu.Lock()
	for _, changes := range []noteChanges{s.unsaved, s.beingSaved} {
		if note, present := changes.notes[key]; present || changes.forget {
			s.mu.Unlock()
			return note
		}
	}
	s.mu.Unlock()
	return s.file.note(key)
}

// Recall visits the notes as the file had them when it was opened. It must come before any Add, and visit must not keep a note.
func (s *Spool) Recall(visit func(key string, note []byte) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unsaved.forget {
		return nil
	}
	return s.file.eachNote(visit)
}
