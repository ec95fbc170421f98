parameters: {bend: [down, up]}
states: {low: Its battery is low, full: It is charged}
