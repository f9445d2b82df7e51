package core

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/ratstack/ratstack/capability"
)

// A stub is a FileInspector with one file, which it opens once its refusals have run out.
type stub struct {
	io.Reader
	claimedSize int
	refusals    []error

	reach  Reach
	closed int
}

func (s *stub) Open(_ context.Context, _ string, reach Reach) (fs.File, error) {
	s.reach = reach
	if len(s.refusals) == 0 {
		return s, nil
	}
	err := s.refusals[0]
	s.refusals = s.refusals[1:]
	return nil, &fs.PathError{Op: "open", Path: "/srv/private", Err: err}
}

func (s *stub) Stat() (fs.FileInfo, error) {
	return fstest.MapFS{"file": {Data: make([]byte, s.claimedSize)}}.Stat("file")
}

func (s *stub) Close() error {
	s.closed++
	return nil
}

var note = Target{Path: "note.txt"}

func TestRefusalsBecomeFailures(t *testing.T) {
	for _, test := range []struct {
		refusals []error
		want     error
	}{
		{[]error{fs.ErrNotExist}, FileNotFound(note)},
		{[]error{fs.ErrPermission}, FileDenied(note)},
		{[]error{ErrNotRegular}, NotRegularFile(note)},
		{[]error{BadPath("is odd")}, capability.InvalidAt("/path", "is odd")},
		{[]error{ErrReplaced, ErrReplaced}, nil},
		{[]error{ErrReplaced, ErrReplaced, ErrReplaced}, FileDenied(note)},
	} {
		_, err := Inspect(t.Context(), &stub{Reader: strings.NewReader(""), refusals: test.refusals}, note)
		if !reflect.DeepEqual(err, test.want) {
			t.Errorf("after %v: got %v, want %v", test.refusals, err, test.want)
		}
	}
}

func TestAFailedReadGivesNoCounts(t *testing.T) {
	broken := errors.New("the disk broke")
	for cause, want := range map[error]error{broken: broken, fs.ErrPermission: FileDenied(note)} {
		files := &stub{Reader: io.MultiReader(strings.NewReader("some text"), iotest.ErrReader(cause))}
		if stats, err := Inspect(t.Context(), files, note); !errors.Is(err, want) || stats != (Stats{}) || files.closed != 1 {
			t.Errorf("got %v and %v after %d closes, want %v after one", stats, err, files.closed, want)
		}
	}
}

func TestOnlyTheCLIReachesAnywhere(t *testing.T) {
	for _, surface := range append(capability.CLI.Enum(), "") {
		files := &stub{Reader: strings.NewReader("")}
		ctx := capability.WithCaller(t.Context(), capability.Caller{Local: true, Surface: surface})
		if _, err := Inspect(ctx, files, note); err != nil || (files.reach == Anywhere) != (surface == capability.CLI) {
			t.Errorf("%q: got the reach %v and %v", surface, files.reach, err)
		}
	}
}

func TestProgressHasATotalOnlyIfTheSizeHolds(t *testing.T) {
	const size = 2*progressStep + 1
	for claimed, total := range map[int]int64{size: size, 0: 0, 100: 0} {
		var got []capability.Progress
		ctx := capability.WithProgress(t.Context(), func(p capability.Progress) { got = append(got, p) })
		files := &stub{Reader: strings.NewReader(strings.Repeat("a", size)), claimedSize: claimed}
		if stats, err := Inspect(ctx, files, note); err != nil || stats.Bytes != size || files.closed != 1 {
			t.Errorf("got %v and %v after %d closes", stats, err, files.closed)
		}
		want := []capability.Progress{
			{Done: progressStep, Total: total, Message: note.Path},
			{Done: 2 * progressStep, Total: total, Message: note.Path},
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestCancelingStopsTheCount(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	text := strings.NewReader(strings.Repeat("a", 3*progressStep))
	files := &stub{Reader: text}
	_, err := Inspect(capability.WithProgress(ctx, func(capability.Progress) { cancel() }), files, note)
	if !errors.Is(err, context.Canceled) || text.Len() != 2*progressStep || files.closed != 1 {
		t.Errorf("got %v with %d bytes unread, after %d closes", err, text.Len(), files.closed)
	}
}
