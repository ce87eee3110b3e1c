title: Calvexa AW-9 Air-to-Water Heat Pump - Installation Manual
colour: "#a3352b"
font: Helvetica
font_size: 13
pages:
  - title: Choosing a site for the outdoor unit
    text: |
      The outdoor unit of the Calvexa AW-9 heat pump needs a firm base and free airflow. Leave at least 300 mm between the unit and the wall behind it, 1,500 mm in front of the fan and 600 mm on the service side. Do not install it in a closed courtyard, where the cold exhaust air would be drawn back in.
      # Base and mounting
      The unit weighs 118 kg and must be carried upright. Bolt it to a level concrete pad with four M10 anchors, using the rubber feet supplied. Raise the casing at least 200 mm above the ground, or above the usual depth of snow if that is greater. Wall brackets are suitable for solid masonry only, because timber frames carry vibration into the house.
      # Refrigerant safety zone
      The sealed circuit holds 0.9 kg of R290 (propane), which is flammable and heavier than air. Keep a zone of one metre around the unit free of doors, windows, cellar openings, open drains and sources of ignition such as sockets or lamps. The zone must not extend onto a neighbouring plot or a public path.
      # Draining condensate
      In damp, cold weather the unit can release up to 40 litres of water a day as it defrosts. Lead this through a 40 mm pipe to a gravel soakaway below the frost line. Fit the optional heating cable if the exposed pipe is longer than one metre. Never let the water run across a walkway, where it could freeze.
      # Noise and sea air
      The sound power level is 54 dB(A). Point the fan away from bedroom windows and avoid corners, which reflect sound. Night mode lowers the level by 4 dB and reduces the maximum output by a fifth. Within 500 metres of the sea, order the coated coil and rinse it with fresh water twice a year.
  - title: Efficiency and flow temperature
    text: |
      The heat pump is most efficient when it supplies water at a low flow temperature. Its coefficient of performance (COP) is the heat delivered divided by the electricity used. At 7°C outdoors, the COP is 4.8 with underfloor heating at 35°C, and 3.1 with radiators at 55°C.
      Enable weather compensation so that the controller lowers the flow temperature on mild days. Start with a heating curve of 0.4 for underfloor circuits or 0.9 for radiators. Change it by no more than 0.1 at a time, then wait a full day for the building to respond.
      If one room stays cold, fit a larger radiator there before raising the curve for the whole house. The 3 kW backup heater is locked out above -10°C by default.
      A deep night setback seldom saves energy, because the unit must run hotter to catch up in the morning. Limit it to two degrees. Domestic hot water is stored at 50°C; schedule reheating for the early afternoon, when the outside air is warmest.
    figures:
      - kind: line
        caption: Figure 1. COP by outdoor air temperature
        labels: [-15°C, -7°C, 2°C, 7°C, 12°C]
        axis: [1, 6, 1]
        series:
          Flow at 35°C: [2.4, 3.0, 4.0, 4.8, 5.6]
          Flow at 55°C: [1.7, 2.1, 2.7, 3.1, 3.6]
  - title: Filling and flushing the water circuit
    text: |
      Flush, fill and pressure-test the heating water circuit in this order before the compressor is started for the first time.
    figures:
      - kind: flow
        caption: Figure 2. Commissioning sequence for the water circuit
        steps: |
          1. Flush the pipework | Bypass the heat pump | Flush for 30 minutes, until the water runs clear
          2. Fit the filter | Magnetic filter on the return pipe | Arrow points towards the outdoor unit
          3. Add antifreeze | 30% propylene glycol with inhibitor | Check the mixture with a refractometer
          4. Test for leaks | Hold 2.5 bar for one hour | The relief valve opens at 3 bar
          5. Bleed the air | Run purge program P1 for 20 minutes | Top up to 1.5 bar when cold
          6. Set the flow rate | Target: 26 litres per minute | Minimum during defrost: 12 litres per minute
  - title: Fault codes and remedies
    text: |
      The heat pump controller shows these fault codes. After correcting the cause, hold RESET for five seconds to clear the alarm.
    figures:
      - kind: table
        caption: Table 1. Controller fault codes
        widths: [1, 3, 3.4, 3.6]
        rows: |
          Code | Fault | Likely cause | Remedy
          E01 | Low water flow | Blocked strainer | Clean the strainer, open all valves
          E02 | Low water pressure | Circuit below 0.5 bar | Find the leak and refill
          E11 | High refrigerant pressure | Heat is not carried away | Check the circulation pump
          E12 | Low refrigerant pressure | Loss of charge | Switch off and call a certified technician
          E21 | Fan stalled | Ice or leaves in the grille | Isolate power, clear the blades
          E22 | Defrost timed out | Snow against the coil | Clear the air intake
          E31 | Outdoor sensor fault | Broken cable | Expect 10 kilohms at 25°C
          E32 | Tank sensor fault | Probe out of its pocket | Push the probe fully home
          E41 | No communication | Bus wires reversed | Swap terminals A and B
          E51 | Low supply voltage | Mains below 195 V | Have the supply checked
          E61 | Hygiene cycle failed | Tank did not reach 60°C | Test the immersion heater
