target_sources(rankscope_output PRIVATE
  collectives.c efficiency.c findings.c messages.c samples.c split.c stage.c stalls.c
  timeline.c waits.c work.c
  rules/file.c rules/hang.c rules/imbalance.c rules/laggards.c rules/polling.c rules/rank_order.c
  rules/rule.c rules/small_messages.c rules/traffic.c rules/waiting.c)
