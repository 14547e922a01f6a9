blueprint:
  name: radarhar fall alert
  description: >-
    Notifies a phone of a fall, and again until it is acknowledged. It also warns when the sensor
    is offline or cannot see, since a silent sensor does not mean that all is well.
  domain: automation
  homeassistant:
    min_version: 2024.10.0
  input:
    fall:
      name: The sensor's Fall
      selector:
        entity:
          filter: {integration: mqtt, domain: binary_sensor, device_class: safety}
    problem:
      name: The sensor's Problem
      selector:
        entity:
          filter: {integration: mqtt, domain: binary_sensor, device_class: problem}
    acknowledge:
      name: The sensor's Acknowledge button
      selector:
        entity:
          filter: {integration: mqtt, domain: button}
    notify:
      name: Notification action
      description: Such as notify.mobile_app_my_phone, or a notify group for several phones.
      selector:
        text:
    repeat_min:
      name: Repeat a fall every
      default: 2
      selector:
        number: {min: 1, max: 30, unit_of_measurement: min}
    grace_min:
      name: Warn when offline or blind for
      description: The warning is repeated every hour.
      default: 2
      selector:
        number: {min: 1, max: 60, unit_of_measurement: min}
    inactivity:
      name: The sensor's Inactivity (optional)
      description: Warns when nobody has moved. It needs inactivity_h in the sensor's config.
      default: []
      selector:
        entity:
          multiple: true
          filter: {integration: mqtt, domain: binary_sensor, device_class: problem}

# No run waits for anything. Repeats come from the minute trigger and the entities' own state, so a
# restart or a reload cannot end them.
mode: parallel
max: 20

triggers:
  - {id: fall, trigger: state, entity_id: !input fall}
  - {id: start, trigger: homeassistant, event: start}
  - {id: start, trigger: event, event_type: automation_reloaded}
  - {id: minute, trigger: time_pattern, minutes: "*"}
  - {id: phone, trigger: event, event_type: mobile_app_notification_action}

variables:
  fall: !input fall
  problem: !input problem
  inactivity: !input inactivity
  repeat_min: !input repeat_min
  grace_min: !input grace_min
  room: >-
    {{ device_attr(fall, 'name_by_user') or device_attr(fall, 'name') or fall }}
  marks: >-
    {{ 'TEST: ' if state_attr(fall, 'test') }}{{ 'Simulated: ' if state_attr(fall, 'simulated') }}
  answer: "RADARHAR_{{ state_attr(fall, 'id') }}"
  minute: "{{ (as_timestamp(now()) // 60) | int }}"
  alerting: >-
    {{ is_state(fall, 'on') and (trigger.id in ['fall', 'start'] or trigger.id == 'minute'
       and (minute - as_timestamp(states[fall].last_changed) // 60) % repeat_min == 0) }}
  ended: >-
    {{ trigger.id == 'fall' and is_state(fall, 'off')
       and trigger.from_state is not none and trigger.from_state.state == 'on' }}
  answered: "{{ trigger.id == 'phone' and trigger.event.data.get('action') == answer }}"
  warnings: >-
    {% set found = namespace(texts=[]) %}
    {% for entity in ([problem] + inactivity if trigger.id == 'minute' else []) %}
      {% set since = as_timestamp(states[entity].last_changed) // 60 if states[entity] else 0 %}
      {% set due = minute - since >= grace_min and (minute - since - grace_min) % 60 == 0 %}
      {% if due and entity == problem and not is_state(entity, 'off') %}
        {% set what = 'cannot see' if is_state(entity, 'on') else 'is offline' %}
        {% set found.texts = found.texts + ['The sensor ' ~ what ~ ', so a fall would be missed.'] %}
      {% elif due and is_state(entity, 'on') %}
        {% set found.texts = found.texts + ['Nobody has moved for a long time.'] %}
      {% endif %}
    {% endfor %}
    {{ found.texts }}

conditions: "{{ alerting or ended or answered or warnings | count > 0 }}"

actions:
  - if: "{{ alerting }}"
    then:
      - action: !input notify
        data:
          title: "{{ marks }} Fall in {{ room }}"
          message: >-
            {{ 'This is a test. Nobody fell.' if state_attr(fall, 'test')
               else 'Someone has fallen and has not got up.' }}
          data:
            tag: "{{ fall }}" # a repeat replaces the notification before it
            actions:
              - {action: "{{ answer }}", title: Acknowledge}
            # Sound through Do Not Disturb: three keys for Android, and one for iOS.
            ttl: 0
            priority: high
            channel: alarm_stream
            push:
              sound: {name: default, critical: 1, volume: 1.0}
  - if: "{{ ended }}"
    then:
      - action: !input notify
        data:
          title: "Alarm over in {{ room }}"
          message: >-
            {{ 'The test is over.' if trigger.from_state.attributes.get('test')
               else 'The fall alarm was acknowledged.' }}
          data:
            tag: "{{ fall }}"
  - if: "{{ answered }}"
    then:
      - action: button.press
        target:
          entity_id: !input acknowledge
  - if: "{{ warnings | count > 0 }}"
    then:
      - action: !input notify
        data:
          title: "Check on {{ room }}"
          message: "{{ warnings | join(' ') }}"
          data:
            tag: "{{ problem }}"
            ttl: 0
            priority: high
