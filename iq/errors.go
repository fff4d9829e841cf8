package iq

import (
	"errors"
	"fmt"
	"io/fs"

	pkgerrors "github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/printable"
)

var (
	// ErrUnknownFormat means that the sample type is not given, or is not one that this
	// package knows. [WithFormat] supplies it.
	ErrUnknownFormat = errors.New("unknown sample type")
	// ErrUnknownRate means that the sample rate is not given. [WithRate] supplies it.
	ErrUnknownRate = errors.New("unknown sample rate")
	// ErrUnknownChannel means that the file has several channels and none was chosen.
	// [WithChannel] or [WithChannelName] chooses one.
	ErrUnknownChannel = errors.New("no channel chosen")
	// ErrUnknownRecording means that an archive or a collection has several recordings
	// and none was chosen. [WithRecording] chooses one.
	ErrUnknownRecording = errors.New("no recording chosen")
)

var (
	errUnsupported = errors.ErrUnsupported
	errNil         = fmt.Errorf("%w: it is nil", fs.ErrInvalid)
)

// failure names the package, the operation and the file, if err is not nil. Names come from
// other people's files, so the message has no control characters.
func failure(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if text := err.Error(); printable.Line(text) != text {
		err = escapedError{err}
	}
	return pkgerrors.Wrapf(err, "iq: %s %s", op, printable.Line(name))
}

// An escapedError has no control characters in its text. Embedding the cause would make go doc
// take error for one of our types, and list no constructor under its own.
type escapedError struct{ cause error }

func (e escapedError) Error() string { return printable.Line(e.cause.Error()) }
func (e escapedError) Unwrap() error { return e.cause }
