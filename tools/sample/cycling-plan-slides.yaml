title: City of Brindlemouth - Cycling Plan 2025-2030
colour: "#1d7550"
font: Helvetica
font_size: 14
slides: true
pages:
  - title: A 60 km network of protected cycle lanes
    text: |
      Brindlemouth will build 60 km of protected cycle lanes on five corridors by 2030, at a cost of 54 million crowns.
      - Each one-way track is 2.2 metres wide, with a concrete kerb between bicycles and cars.
      - The Harbour Line opens first, linking the docks to the central station.
      - Four in five residents will live within 400 metres of a route.
      - A national grant pays 60% of the cost; parking fees cover the rest.
    figures:
      - kind: table
        caption: Corridors, with cost in million crowns
        widths: [3, 2, 1.5, 1.5]
        rows: |
          Corridor | Length | Cost | Opens
          Harbour Line | 8 km | 9.5 | 2026
          University Link | 7 km | 6.0 | 2027
          Canal Way | 14 km | 8.5 | 2028
          Foundry Road | 11 km | 12.0 | 2029
          Outer Ring | 20 km | 18.0 | 2030
  - title: How residents travel to work
    text: |
      The plan aims to double cycling's share of commuter trips from 9% to 18% by 2030.
    figures:
      - kind: bar
        caption: Share of trips to work by main mode of transport (%)
        labels: [Car, Bus, Tram, Walking, Bicycle]
        axis: [0, 60, 10]
        series:
          2015 survey: [57, 17, 9, 12, 5]
          2024 survey: [50, 16, 12, 13, 9]
          2030 target: [37, 17, 14, 14, 18]
  - title: Electric bikes now lead bike-share rentals
    text: |
      Rentals of shared electric bikes overtook those of standard bikes in 2022 and reached 780,000 in 2024.
    figures:
      - kind: bar
        caption: Bike-share rentals per year (thousands)
        labels: [2019, 2020, 2021, 2022, 2023, 2024]
        axis: [0, 1000, 200]
        series:
          Standard bikes: [410, 360, 420, 390, 350, 320]
          Electric bikes: [40, 110, 270, 480, 640, 780]
  - title: Making junctions safer for cyclists
    text: |
      Junctions and roundabouts accounted for 150 of the 220 cyclist injuries recorded in 2024. Turning vehicles were the main cause.
      - The twelve worst junctions get corner islands that slow turning cars.
      - Bicycle signals turn green five seconds before those for other traffic.
      - Parking is banned within ten metres of a crossing to keep sight lines clear.
      - A trial at Cooper's Gate cut near misses by 45% in six months.
    figures:
      - kind: bar
        caption: Where cyclists were injured in 2024
        labels: [Junction, Roundabout, Car door, Tram rail, Other]
        axis: [0, 140, 20]
        series:
          People injured: [112, 38, 31, 22, 17]
