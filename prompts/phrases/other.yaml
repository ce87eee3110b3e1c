# For languages without a file of their own: only the labels that models put around a query.

label: |
  pergunta|questão|consulta|vraag|zoekopdracht|pytanie|zapytanie|otázka|fråga|spørgsmål|spørsmål
  kysymys|kérdés|întrebare|soru|sorgu|pertanyaan|câu hỏi|вопрос|запрос|питання|запитання|запит
  ερώτηση|سؤال|السؤال|استعلام|پرسش|שאלה|प्रश्न|คำถาม
answer: |
  resposta|antwoord|odpowiedź|odpověď|svar|vastaus|válasz|răspuns|cevap|jawaban|trả lời|ответ
  відповідь|απάντηση|الجواب|الإجابة|پاسخ|תשובה|उत्तर|คำตอบ
# Many languages write ordinals with a dot, so "3. Word" may be the query's own.
ordinal: |
  \d+\. (?-i:[A-ZÀ-Þ])
