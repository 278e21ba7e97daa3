//go:build !linux

package spool

func (f *file) shrink() {}
