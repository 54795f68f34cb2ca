//go:build !middle && !oldest

package main

import (
	"context"
	"fmt"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

type keyQueue = workqueue.TypedRateLimitingInterface[string]

func newKeyQueue(name string) keyQueue {
	config := workqueue.TypedRateLimitingQueueConfig[string]{Name: name}
	return workqueue.NewTypedRateLimitingQueueWithConfig(workqueue.DefaultTypedControllerRateLimiter[string](), config)
}

func withQueue(options controller.Options) controller.Options {
	options.UsePriorityQueue = priorityQueue
	return options
}

func watchSource(o operator, s source.Source) { o.builder.WatchesRawSource(s) }

func channelSource(events chan event.GenericEvent) source.Source {
	return source.Channel(events, &handler.EnqueueRequestForObject{})
}

func (f *paymentFeed) Start(ctx context.Context, _ queue) error { return f.poll(ctx) }

// cancelledSource starts a source with a context that ends as soon as Start returns.
type cancelledSource struct{ source.Source }

func shortLived(s source.Source) source.Source { return cancelledSource{s} }

func (s cancelledSource) String() string { return fmt.Sprint(s.Source) }

func (s cancelledSource) Start(ctx context.Context, q queue) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return s.Source.Start(ctx, q)
}
