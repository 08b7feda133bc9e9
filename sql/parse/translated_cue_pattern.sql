-- Pattern: "the answer is" or "Answer:" in the languages of MMMLU and Global-MMLU, other than English.
create macro translated_cue_pattern() as
    -- the noun, in the Latin alphabet and then in others
    '(?i:(?:(?:\b(?:respuesta|resposta|risposta|réponse|antwort|antwoord|svar(?:et)?|odpověď|odpowiedź|răspuns(?:ul)?'
    || '|atsakymas|odgovor|cevap|yanıt|jawa[bp]an(?:nya)?|sagot|câu trả lời|jibu|jawaab(?:tu|ta)?|amsar?|azịza'
    || '|idahun|valiny|yankho|mhinduro)|đáp án|ìdáhùn|απάντηση|ответ|відповідь|одговор|жооп|[إا]جابة|جواب|پاسخ|תשובה'
    || '|उत्तर|जवाफ|উত্তর|సమాధానం|జవాబు|පිළිතුර|መል[ስሱ])'
    -- "correct" or "final", where it follows the noun
    || '(?: (?:corr?ec?t+[ae]?|finale?|giusta|esatta|yang (?:paling )?(?:benar|betul|tepat)|akhir|sahihi|đúng|الصحيحة?|النهائية?|הנכונה))?'
    -- or "the correct option"
    || '|\b(?:op(?:ción|ção|zione|tion)|alternativa) corr?ec?t+[ae]|doğru seçenek|الخيار الصحيح)'
    -- a colon, or the verb
    || '\** ?(?:[:：፦]|[—–] | (?:(?:est?|ist?|lautet|är|je|to|este|yra|adalah|ialah|ay|ni|waa|ita ce|dia|ndi)\b'
    || '|(?:é(?-i: a)?|è|là|(?:ya )?bụ|είναι(?: η)?|је|هي|هو|היא|है|हो|হলো?|হচ্ছে)[ :]))'
    -- Where the verb comes last or is left out, only "correct answer" is a cue.
    || '|doğru (?:cevap|yanıt)|rätt svar|teisingas atsakymas|правильный ответ|правильна відповідь|туура жооп'
    || '|ist die richtige Antwort|richtig ist(?: Antwort)?|(?:правильный|верный) вариант|คำตอบ(?:ที่ถูกต้อง)?คือ'
    || '|پاسخ (?:صحیح|درست|نهایی)|सही (?:उत्तर|जवाफ|विकल्प)|সঠিক উত্তর|సరైన సమాధానం|නිවැරදි පිළිතුර|ትክክለኛው መልስ'
    || '|答案(?:应该|應該|\*\*)? ?(?:[是为為][:：]?|[:：])|[【\[](?:正[确確]|最[终終])?答案[】\]][:：]?|(?:答え?|[正回]解|[回解]答|正しい選択肢)(?:は、?|\**[:：])|답변?(?:은|\** ?[:：]))';
