/** What an informer watches, as far as the evidence says. A `namespace` of "" means cluster-wide. */
export interface Target {
  goType?: string;
  kind?: string;
  group?: string;
  version?: string;
  resource?: string;
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** It asks for the objects' metadata alone. */
  metadataOnly?: boolean;
}
