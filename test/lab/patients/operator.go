package main

import (
	"context"
	"flag"
	"os"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	billingv1 "informer-doctor.test/lab/patients/api/v1"
)

const leaseName = "orders"

var (
	logOptions = zap.Options{Development: true}
	setupLog   = ctrl.Log.WithName("setup")
)

// operator is a program on controller-runtime, laid out as kubebuilder does it.
type operator struct {
	ctx        context.Context
	manager    ctrl.Manager
	builder    *ctrl.Builder
	reconciler *orderReconciler
}

func asOperator(features ...func(operator)) func(context.Context) {
	return func(ctx context.Context) {
		setUpLogging()
		manager, err := newManager()
		exitOn(err, "unable to start manager")
		exitOn(manager.AddHealthzCheck("healthz", healthz.Ping), "unable to set up health check")
		exitOn(manager.AddReadyzCheck("readyz", healthz.Ping), "unable to set up ready check")

		builder := ctrl.NewControllerManagedBy(manager).Named("order").
			WithOptions(withQueue(controller.Options{CacheSyncTimeout: *syncTimeout, MaxConcurrentReconciles: *workers})).
			For(&corev1.ConfigMap{}).Owns(&appsv1.Deployment{}).Owns(&corev1.Service{})
		o := operator{ctx, manager, builder, &orderReconciler{client: manager.GetClient()}}
		for _, add := range features {
			add(o)
		}
		exitOn(builder.Complete(o.reconciler), "unable to create controller")

		setupLog.Info("starting manager")
		exitOn(startManager(ctx, manager), "problem running manager")
	}
}

// setUpLogging makes -v count for zap as well as for klog.
func setUpLogging() {
	if verbosity := flag.Lookup("v").Value.String(); verbosity != "0" {
		must(flag.Set("zap-log-level", verbosity))
	}
	logOptions.Development = !*logJSON
	ctrl.SetLogger(zap.New(zap.UseFlagOptions(&logOptions)))
}

func exitOn(err error, message string) {
	if err != nil {
		setupLog.Error(err, message)
		os.Exit(1)
	}
}

// newLease names its holder as the library would in a real pod, where the host's name is the pod's.
func newLease(name string) resourcelock.Interface {
	return &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: namespace, Name: name},
		Client:     kubernetes.NewForConfigOrDie(ctrl.GetConfigOrDie()).CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: os.Getenv("HOSTNAME") + "_" + string(uuid.NewUUID())},
	}
}

func readSettings(o operator) {
	key := client.ObjectKey{Namespace: namespace, Name: "settings"}
	exitOn(o.manager.GetClient().Get(o.ctx, key, &corev1.ConfigMap{}), "unable to read settings")
}

func indexPods(o operator) {
	byNode := func(pod client.Object) []string { return []string{pod.(*corev1.Pod).Spec.NodeName} }
	exitOn(o.manager.GetFieldIndexer().IndexField(o.ctx, &corev1.Pod{}, "spec.nodeName", byNode), "unable to index pods")
}

func registerInvoices(o operator) {
	version := schema.GroupVersion{Group: *invoiceGroup, Version: "v1"}
	o.manager.GetScheme().AddKnownTypes(version, &billingv1.Invoice{}, &billingv1.InvoiceList{})
	metav1.AddToGroupVersion(o.manager.GetScheme(), version)
}

func ownInvoices(o operator) { o.builder.Owns(&billingv1.Invoice{}) }

func watchTicks(o operator) { watchSource(o, channelSource(make(chan event.GenericEvent))) }

func watchTicksBriefly(o operator) {
	watchSource(o, shortLived(channelSource(make(chan event.GenericEvent))))
}

// paymentFeed is a source whose Start, in era_*.go, calls poll where it should have said "go".
type paymentFeed struct{}

func (f *paymentFeed) poll(ctx context.Context) error {
	setupLog.Info("Polling the payment feed")
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Minute):
		}
	}
}

func watchPaymentFeed(o operator) { watchSource(o, &paymentFeed{}) }

// ordersOfService waits for an answer that nobody sends.
func ordersOfService(client.Object) []ctrl.Request {
	setupLog.Info("Looking up the orders of a service")
	return <-make(chan []ctrl.Request)
}
