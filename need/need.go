// Package need lets a cartridge declare what it depends on, and get it typed, lazily and swappably.
//
// A [Key] names a dependency. During set-up one cartridge may [Key.Provide] it and any may
// [Key.Require] it, which gives the only way to reach it: a [Handle].
package need

import (
	"context"
	"fmt"
	"reflect"
)

// A Key names a dependency of type T: a port, a setting, a database.
// Keys with the same type and Name are the same dependency.
type Key[T any] struct {
	Name string
	// Default opens the value when no cartridge provides it. Without one, a missing provider fails start-up.
	Default Opener[T]
}

// An Opener makes a dependency on its first use, and is tried again on the next if it fails.
// The context is that of the first user, so the value must not keep it.
// A value that is an [io.Closer] is closed when the app stops.
type Opener[T any] func(ctx context.Context) (T, error)

// Value returns an Opener for a value that needs no opening.
func Value[T any](value T) Opener[T] { return func(context.Context) (T, error) { return value, nil } }

func (k Key[T]) id() id { return id{reflect.TypeFor[T](), k.Name} }

// Require declares that the cartridge being set up needs this dependency.
func (k Key[T]) Require(d Declarer) Handle[T] {
	scope := d.Needs()
	slot := scope.set.slot(k.id())
	slot.users = append(slot.users, scope.owner)
	if k.Default != nil {
		slot.fallback = k.Default.erased()
	}
	return Handle[T]{slot}
}

// Provide says how to open this dependency. Only one cartridge may.
func (k Key[T]) Provide(d Declarer, open Opener[T]) {
	scope := d.Needs()
	slot := scope.set.slot(k.id())
	slot.providers, slot.provided = append(slot.providers, scope.owner), open.erased()
}

// Swap replaces the dependency with value, whoever provides it. The value is not closed.
func (k Key[T]) Swap(value T) Swap { return Swap{k.id(), value} }

// A Swap is a test's stand-in for one dependency. [Key.Swap] makes one.
type Swap struct {
	id    id
	value any
}

func (open Opener[T]) erased() opener {
	return func(ctx context.Context) (any, error) { return open(ctx) }
}

// A Handle reaches one dependency. It is safe for concurrent use.
type Handle[T any] struct {
	slot *slot
}

// Get returns the dependency, opening it if this is its first use. It fails during set-up,
// when the provider may be yet to come.
func (h Handle[T]) Get(ctx context.Context) (T, error) {
	var typed T
	if h.slot == nil {
		return typed, fmt.Errorf("this handle to a %s is empty; get it from Key.Require", reflect.TypeFor[T]())
	}
	value, err := h.slot.get(ctx)
	typed, _ = value.(T) // A nil interface stays zero.
	return typed, err
}

// Bind turns a function of a dependency and an input into a handler.
func Bind[T, In, Out any](h Handle[T], handler func(context.Context, T, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (out Out, err error) {
		dependency, err := h.Get(ctx)
		if err != nil {
			return out, err
		}
		return handler(ctx, dependency, in)
	}
}
