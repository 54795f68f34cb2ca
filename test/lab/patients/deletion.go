package main

import (
	"context"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

const ledger = "ledger"

// deletion deletes the ledger and waits until it is gone, by watching and by asking.
type deletion struct {
	client   dynamic.ResourceInterface
	factory  dynamicinformer.DynamicSharedInformerFactory
	informer cache.SharedIndexInformer
	// With oneWay, a GET that still saw the object cannot take back the watcher's word.
	oneWay  bool
	deleted atomic.Bool
}

func newDeletion(resource schema.GroupVersionResource, oneWay bool) *deletion {
	client := dynamic.NewForConfigOrDie(ctrl.GetConfigOrDie())
	d := &deletion{client: client.Resource(resource).Namespace(namespace), oneWay: oneWay}
	d.factory = dynamicinformer.NewFilteredDynamicSharedInformerFactory(client, 0, namespace, nil)
	d.informer = d.factory.ForResource(resource).Informer()
	d.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: func(any) { d.deleted.Store(true) }})
	return d
}

func deleteWithRace(ctx context.Context) {
	d := newDeletion(storage.WithResource("volumes"), false)
	d.createVolume(ctx)
	go d.informer.Run(ctx.Done())
	d.run(ctx)
}

func deleteFixed(ctx context.Context) {
	d := newDeletion(storage.WithResource("volumes"), true)
	d.createVolume(ctx)
	d.factory.Start(ctx.Done())
	d.run(ctx)
}

func deleteHeld(ctx context.Context) { deleteConfigMap(ctx, true) }

func deleteHeldWithRace(ctx context.Context) { deleteConfigMap(ctx, false) }

func deleteConfigMap(ctx context.Context, oneWay bool) {
	d := newDeletion(corev1.SchemeGroupVersion.WithResource("configmaps"), oneWay)
	d.factory.Start(ctx.Done())
	d.run(ctx)
}

func (d *deletion) createVolume(ctx context.Context) {
	volume := &unstructured.Unstructured{}
	volume.SetGroupVersionKind(storage.WithKind("Volume"))
	volume.SetName(ledger)
	_, err := d.client.Create(ctx, volume, metav1.CreateOptions{})
	must(err)
}

func (d *deletion) run(ctx context.Context) {
	cache.WaitForCacheSync(ctx.Done(), d.informer.HasSynced)
	must(d.client.Delete(ctx, ledger, metav1.DeleteOptions{}))
	d.ask(ctx)
	klog.InfoS("Waiting for the deletion", "name", ledger)
	if !d.await(ctx) {
		d.ask(ctx)
	}
	if !d.deleted.Load() {
		klog.Exit("finalizers might be preventing deletion: timed out waiting for the condition")
	}
	klog.InfoS("Deleted", "name", ledger)
}

func (d *deletion) ask(ctx context.Context) {
	_, err := d.client.Get(ctx, ledger, metav1.GetOptions{})
	gone := apierrors.IsNotFound(err)
	if !gone {
		must(err)
	}
	if gone || !d.oneWay {
		d.deleted.Store(gone)
	}
}

func (d *deletion) await(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, *awaitTimeout)
	defer cancel()
	for !d.deleted.Load() && ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
	}
	return d.deleted.Load()
}
