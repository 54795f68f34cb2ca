//go:build middle || oldest

package main

import (
	"context"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

type queue = workqueue.RateLimitingInterface

type keyQueue = workqueue.RateLimitingInterface

func newKeyQueue(name string) keyQueue {
	return workqueue.NewNamedRateLimitingQueue(workqueue.DefaultControllerRateLimiter(), name)
}

// withQueue has nothing to choose: these releases have only client-go's queue.
func withQueue(options controller.Options) controller.Options { return options }

func channelSource(events chan event.GenericEvent) source.Source {
	return &source.Channel{Source: events}
}

func (f *paymentFeed) Start(ctx context.Context, _ handler.EventHandler, _ queue, _ ...predicate.Predicate) error {
	return f.poll(ctx)
}
