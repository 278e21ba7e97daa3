package export

// WriteInPages lets a small store span many pages.
var WriteInPages = write
