package main

import (
	"runtime"
	"time"

	"istio.io/istio/pkg/kube"
	"istio.io/istio/pkg/kube/informerfactory"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// The programs in this file, and the one in lasso.go, do not start informers with client-go's factory.
// Each has Services and ConfigMaps. With --late, the ConfigMaps are requested after the start.

// startAround calls start before or after request, as --late says.
func startAround(start, request func()) {
	if *late {
		start()
	}
	request()
	if !*late {
		start()
	}
}

// readSettingsFrom keeps the owner of the informers alive, as a program's own struct would.
func (a agent) readSettingsFrom(owner any, configMaps cache.SharedIndexInformer) {
	klog.Info("Serving orders")
	wait.Until(func() { _, _, _ = configMaps.GetStore().GetByKey(namespace + "/settings") }, 2*time.Second, a.stop)
	runtime.KeepAlive(owner)
}

func useIstioFactory(a agent) {
	factory := informerfactory.NewSharedInformerFactory()
	services := factory.InformerFor(corev1.SchemeGroupVersion.WithResource("services"), informerfactory.Options{Namespace: namespace},
		func() cache.SharedIndexInformer { return coreinformers.NewServiceInformer(a.client, namespace, 0, nil) })
	var configMaps cache.SharedIndexInformer
	startAround(func() { factory.Start(a.stop) }, func() {
		scope := informerfactory.Options{Namespace: namespace, LabelSelector: *selector}
		configMaps = factory.InformerFor(corev1.SchemeGroupVersion.WithResource("configmaps"), scope, func() cache.SharedIndexInformer {
			return coreinformers.NewFilteredConfigMapInformer(a.client, namespace, 0, nil, applySelector)
		})
	})
	klog.Info("Initialized")
	if kube.WaitForCacheSync("orders", a.stop, services.HasSynced, configMaps.HasSynced) {
		a.readSettingsFrom(factory, configMaps)
	}
}

// runInformersItself takes informers from a factory that it never starts, as Knative and prometheus-operator do.
func runInformersItself(a agent) {
	factory := a.scopedFactory()
	registered := []cache.SharedIndexInformer{factory.Core().V1().Services().Informer(), factory.Core().V1().Pods().Informer()}
	var configMaps cache.SharedIndexInformer
	startAround(func() { runInformers(a.stop, registered) }, func() {
		configMaps = factory.Core().V1().ConfigMaps().Informer()
		registered = append(registered, configMaps)
	})
	a.readSettingsFrom(factory, configMaps)
}

func runInformers(stop <-chan struct{}, informers []cache.SharedIndexInformer) {
	for _, informer := range informers {
		go informer.Run(stop)
	}
	for _, informer := range informers {
		cache.WaitForCacheSync(stop, informer.HasSynced)
	}
}
