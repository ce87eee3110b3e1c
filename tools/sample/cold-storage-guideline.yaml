title: Quillhaven Health District - Vaccine Cold Storage Guideline
colour: "#54428e"
font: Times-Roman
font_size: 14
pages:
  - title: Setting up a vaccine refrigerator
    text: |
      Refrigerated vaccines must be stored between 2°C and 8°C, with the thermostat set to 5°C. Every clinic in the district must use a purpose-built pharmaceutical refrigerator. Household models with a freezer compartment are not permitted, because their cold spots can freeze vaccines and destroy their potency.
      # Position and power
      Stand the refrigerator in a ventilated room, away from radiators and direct sunlight, with a gap of ten centimetres at the back and sides. Connect it directly to its own wall socket, never to an extension lead. Label both the plug and the circuit breaker so that nobody switches them off. A new or relocated unit must hold a stable temperature for 48 hours before it is stocked.
      # Loading the shelves
      Keep vaccines in their original cartons, which protect them from light. Use open baskets on the middle shelves and leave four centimetres between cartons and the walls. Fill no more than three quarters of the space, so that air can circulate. Nothing may be stored in the door or on the floor of the cabinet. Food, drinks and laboratory specimens belong in a separate appliance.
      # Recording temperatures
      Place the probe of a digital data logger in the centre of the stock, in a bottle of glycol that buffers it against brief door openings. Set the logger to record every ten minutes. Staff must also read and sign for the current, minimum and maximum temperatures at the start and end of each working day. Keep these records for five years.
      # Maintenance
      Check the door seal monthly and dust the condenser every three months. The logger must be calibrated once a year and be accurate to within 0.5°C. File the certificate with the service record.
  - title: Packing cool boxes for outreach clinics
    text: |
      Vaccines taken to schools and home visits must travel in a validated cool box lined with conditioned ice packs. To condition a pack, leave it at room temperature until you can hear water moving when you shake it. A pack straight from the freezer is cold enough to freeze the vials beside it.
      Line the bottom and sides with packs, add a layer of bubble wrap, then place the cartons in the middle with a thermometer probe. Take only the doses needed for that day. Carry the box in the passenger compartment, out of the sun, and read the temperature every hour.
      Choose a container whose holding time is at least twice the planned trip. Mark any unopened vials that come back and use them first at the next clinic.
      At the venue, keep the lid closed and take out one carton at a time. After the session, wipe the box dry and store it open. Return the packs to the freezer for at least 24 hours, and replace any that are cracked or leaking.
    figures:
      - kind: table
        caption: Approved containers and holding times at 32°C ambient
        widths: [3, 2, 1.6, 2, 2]
        rows: |
          Container | Capacity | Ice packs | Loaded weight | Holding time
          Home-visit pouch | 0.8 litres | 2 | 1.9 kg | 6 hours
          Small carrier | 1.7 litres | 4 | 4.2 kg | 20 hours
          Large carrier | 3.4 litres | 6 | 7.0 kg | 36 hours
          Short-range box | 8 litres | 14 | 21 kg | 72 hours
          Long-range box | 20 litres | 24 | 46 kg | 120 hours
  - title: Responding to a temperature alarm
    text: |
      Follow these steps when a power cut or fault takes vaccines outside their storage range. Such an event is called a temperature excursion.
    figures:
      - kind: flow
        caption: Temperature excursion procedure
        steps: |
          Stop vaccinating | Immediately | Keep the door shut and tell the duty nurse
          Quarantine the stock | Within 15 minutes | Label it DO NOT USE; do not throw it away
          Move to backup storage | Within 30 minutes | Keep the affected batches apart from others
          Download the logger | Within 2 hours | Note the duration and extreme temperatures
          Call the district pharmacy | The same day | Send form CS-4 with the batch numbers
          Release or discard | Only on the pharmacist's written advice | Recall patients who received a spoiled dose
  - title: Ordering stock and reducing expired doses
    text: |
      Clinics should order vaccines every four weeks and hold no more than six weeks of supply. Over-ordering is the main cause of waste in the district: of 3,100 doses discarded last year, 1,900 had simply passed their expiry date. The target is to waste fewer than 2% of the doses delivered.
      # How much to order
      Count the stock on the first Monday of each ordering period. Work out the average weekly use over the past three months, multiply it by six and subtract the doses in hand. A clinic that gives 20 doses a week and holds 50 should therefore order 70. Orders placed by noon on Tuesday arrive on Friday. Seasonal influenza vaccine is reserved separately, by the end of March.
      # Receiving a delivery
      A trained member of staff must sign for every shipment. Compare the products and quantities with the delivery note, inspect the cartons for damage and put them away at once. Enter each batch number and expiry date in the stock register. Report shortages to the depot within one working day.
      # Earliest expiry goes first
      Put the cartons that expire soonest at the front, even if they arrived most recently. Attach a yellow sticker to anything with less than 60 days left. If those doses are unlikely to be used, list them on the district exchange so that a busier clinic can take them. Transfers saved 840 doses, worth 29,000 crowns, last year.
      # Disposal
      Remove expired vaccines on the day they are found, so that they cannot be given by mistake. Seal the vials in a rigid pharmaceutical waste container for incineration; never empty them into a sink. Record the quantity and the reason in the monthly wastage return, which is due on the fifth day of the following month.
