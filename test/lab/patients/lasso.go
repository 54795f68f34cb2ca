//go:build !middle && !oldest

package main

import (
	lassocache "github.com/rancher/lasso/pkg/cache"
	lassoclient "github.com/rancher/lasso/pkg/client"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
)

func init() { scenarios["lasso"] = asAgent(useLassoFactory) }

func useLassoFactory(a agent) {
	ctx := wait.ContextForChannel(a.stop)
	clients, err := lassoclient.NewSharedClientFactory(ctrl.GetConfigOrDie(), &lassoclient.SharedClientFactoryOptions{Scheme: scheme.Scheme})
	must(err)
	factory := lassocache.NewSharedCachedFactory(clients, &lassocache.SharedCacheFactoryOptions{DefaultNamespace: namespace})
	_, err = factory.ForKind(corev1.SchemeGroupVersion.WithKind("Service"))
	must(err)
	var configMaps cache.SharedIndexInformer
	startAround(func() { must(factory.Start(ctx)) }, func() {
		configMaps, err = factory.ForKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
		must(err)
	})
	factory.WaitForCacheSync(ctx)
	a.readSettingsFrom(factory, configMaps)
}
