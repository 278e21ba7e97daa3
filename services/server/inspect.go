package server

import (
	"context"
	"os"

	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/services/internal/folder"
)

// HasStore reports whether the embedded engine has ever run in a data folder.
func HasStore(data folder.Folder) bool {
	_, err := os.Stat(data.Path(engineFolder))
	return err == nil
}

// Inspect opens a data folder's store and nothing else, so that it is not migrated. It fails as Open does.
func Inspect(ctx context.Context, command, data string, look func(*store.Store)) error {
	inst := &Instance{config: Config{Command: command, Data: data, OneShot: true}}
	defer inst.Close()
	if err := inst.holdFolder(ctx); err != nil {
		return err
	}
	if err := inst.openStore(ctx); err != nil {
		return err
	}
	look(inst.Store)
	return nil
}
