// Command patients is a family of small controllers, each with one planted fault or none.
// The files named era_*.go hold what differs between library versions.
package main

import (
	"context"
	"flag"
	"os"
	"time"

	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

var (
	scenario       = flag.String("scenario", "", "which program to be")
	metricsAddress = flag.String("metrics-bind-address", "0", "where to serve metrics; 0 is off")
	probeAddress   = flag.String("health-probe-bind-address", "0", "where to serve /healthz and /readyz; 0 is off")
	pprofAddress   = flag.String("pprof-bind-address", "0", "where to serve pprof; 0 is off")
	leaderElect    = flag.Bool("leader-elect", false, "work only while holding the lease")
	namespaced     = flag.Bool("namespaced", false, "watch only POD_NAMESPACE")
	watchNamespace = flag.String("watch-namespace", "", "watch only this namespace")
	selector       = flag.String("selector", "", "watch only the ConfigMaps with these labels")
	workers        = flag.Int("workers", 1, "how many workers a queue has")
	workTime       = flag.Duration("work-time", 0, "how long each order takes")
	queueName      = flag.String("queue-name", "", "the name of a plain queue; with none it has no metrics")
	priorityQueue  = flag.Bool("priority-queue", true, "use controller-runtime's priority queue, in the newest era")
	late           = flag.Bool("late", false, "request the ConfigMaps after the start")
	secretsAs      = flag.String("secrets-as", "typed", "how Secrets are cached: typed, unstructured or metadata")
	logJSON        = flag.Bool("log-json", false, "log as zap's production mode does")
	invoiceGroup   = flag.String("invoice-group", "billing.lab.test", "the API group of Invoices")
	syncTimeout    = flag.Duration("sync-timeout", 2*time.Minute, "how long a controller waits for its caches")
	listDelay      = flag.Duration("list-delay", 25*time.Second, "how long the list of Archives takes")
	awaitTimeout   = flag.Duration("await-timeout", 30*time.Second, "how long to wait for a deletion")
	hoardMiB       = flag.Int("hoard-mib", 0, "how much memory to fill while syncing")
	liveAfterSync  = flag.Bool("live-after-sync", false, "fail /healthz until the caches have synced")

	namespace = os.Getenv("POD_NAMESPACE")
)

var scenarios = map[string]func(context.Context){
	"factory":                asAgent(runFactory),
	"started-before-request": asAgent(startBeforeRequest),
	"late-informer-awaited":  asAgent(awaitLateInformer),
	"late-lister":            asAgent(takeListerLate),
	"late-lister-silent":     asAgent(takeListerLateSilently),
	"unawaited-lister":       asAgent(readUnawaitedLister),
	"outside-factory":        asAgent(runOutsideFactory),
	"handler-blocked":        asAgent(blockHandler),
	"archives":               asAgent(watchStorage("archives")),
	"relics":                 asAgent(watchStorage("relics")),
	"bad-selector":           asAgent(selectDaemonSetsByNode),
	"driver-socket":          asAgent(awaitDriver),
	"in-cluster-only":        needInClusterConfig,
	"short-lease":            electWithShortLease,

	"worker":             asAgent(runWorker),
	"worker-awaits-late": asAgent(awaitLateLister),
	"worker-reads-late":  asAgent(readLateLister),
	"worker-panics":      asAgent(runWorkerOn(setPrice)),
	"worker-gives-up":    asAgent(runWorkerOn(giveUpOnPrices)),

	"queue":         asAgent(queueFromFactory),
	"new-informer":  asAgent(queueFromNewInformer),
	"retry-watcher": asAgent(queueFromRetryWatcher),
	"reflector":     asAgent(reflectOrders),
	"two-leases":    asAgent(electEachController),

	"istio":   asAgent(useIstioFactory),
	"own-run": asAgent(runInformersItself),
	"secrets": asAgent(cacheSecrets),

	"manager":           asOperator(),
	"predicates":        asOperator(filterOrders),
	"lazy-informer":     asOperator(readSecrets),
	"field-index":       asOperator(indexPods),
	"invoices":          asOperator(registerInvoices, ownInvoices),
	"scheme-missing":    asOperator(ownInvoices),
	"source-blocked":    asOperator(watchPaymentFeed),
	"channel":           asOperator(watchTicks),
	"channel-stopped":   asOperator(watchTicksBriefly),
	"map-blocked":       asOperator(mapServices),
	"read-before-start": asOperator(readSettings),
	"controller-twice":  asOperator(addNamesake),
	"index-twice":       asOperator(indexPods, indexPods),
	"metric-twice":      asOperator(countOrders, countOrders),
	"webhook":           asOperator(serveWebhook),
	"port-taken":        withMetricsPortTaken(asOperator()),
	"no-index":          asOperator(listByOwner),
	"reconcile-panics":  asOperator(priceOrders),

	"delete-race":      asCommand(deleteWithRace),
	"delete-race-real": asCommand(deleteHeldWithRace),
	"delete-fixed":     asCommand(deleteFixed),
	"delete-held":      asCommand(deleteHeld),
	"bulk-list":        asCommand(listInBulk),
}

func main() {
	klog.InitFlags(nil)
	logOptions.BindFlags(flag.CommandLine)
	flag.Parse()
	run, known := scenarios[*scenario]
	if !known {
		klog.Exitf("unknown scenario %q", *scenario)
	}
	run(ctrl.SetupSignalHandler())
}

func must(err error) {
	if err != nil {
		klog.ExitDepth(1, err)
	}
}
