scrape_configs:
  # benchgraph run --metrics-addr 9464
  - job_name: benchgraph-live
    scrape_interval: 1s
    static_configs:
      - targets: ["127.0.0.1:9464"]

  # benchgraph run --pushgateway http://127.0.0.1:19091
  - job_name: pushgateway
    scrape_interval: 15s
    honor_labels: true
    static_configs:
      - targets: ["127.0.0.1:19091"]
