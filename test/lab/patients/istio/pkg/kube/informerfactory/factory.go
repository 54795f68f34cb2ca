// Package informerfactory keeps its informers in structs with the names and fields of Istio's.
package informerfactory

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
)

type Options struct{ Namespace, LabelSelector, FieldSelector string }

type InformerFactory interface {
	InformerFor(schema.GroupVersionResource, Options, func() cache.SharedIndexInformer) cache.SharedIndexInformer
	Start(stop <-chan struct{})
}

type informerKey struct {
	gvr           schema.GroupVersionResource
	labelSelector string
	fieldSelector string
	informerType  int
	namespace     string
}

type builtInformer struct {
	informer        cache.SharedIndexInformer
	objectTransform func(any) (any, error)
}

type informerFactory struct {
	lock             sync.Mutex
	informers        map[informerKey]builtInformer
	startedInformers map[informerKey]struct{}
	wg               sync.WaitGroup
	shuttingDown     bool
}

func NewSharedInformerFactory() InformerFactory {
	return &informerFactory{informers: map[informerKey]builtInformer{}, startedInformers: map[informerKey]struct{}{}}
}

func (f *informerFactory) InformerFor(resource schema.GroupVersionResource, scope Options, build func() cache.SharedIndexInformer) cache.SharedIndexInformer {
	f.lock.Lock()
	defer f.lock.Unlock()
	key := informerKey{gvr: resource, namespace: scope.Namespace, labelSelector: scope.LabelSelector, fieldSelector: scope.FieldSelector}
	if f.informers[key].informer == nil {
		f.informers[key] = builtInformer{informer: build()}
	}
	return f.informers[key].informer
}

func (f *informerFactory) Start(stop <-chan struct{}) {
	f.lock.Lock()
	defer f.lock.Unlock()
	for key, built := range f.informers {
		if _, running := f.startedInformers[key]; running {
			continue
		}
		f.startedInformers[key] = struct{}{}
		run := built.informer.Run
		go func() { run(stop) }()
	}
}
